import type { View } from '../actions/geometry.ts';
import type { Desktop, Observer } from '../desktop/ports.ts';
import type { Journal } from '../journal/ports.ts';
import type { Policy } from '../policy/policy.ts';
import type { Editor, Opener, Shell, WorkspacePaths } from '../tools/ports.ts';
import type { Approver, CustomTool } from './ports.ts';
import type { Secrets } from './secrets.ts';

/** Everything that a gate works through. It owns none of it. */
export interface GateParts {
  desktop: Desktop;
  observer: Observer;
  opener: Opener;
  paths: WorkspacePaths;
  shell?: Shell;
  editor?: Editor;
  policy: Policy;
  journal: Journal;
  view: View;
  /** Default: every question is answered no. */
  approver?: Approver;
  /** How long a question stands. Default: ten minutes. */
  approvalTimeoutMs?: number;
  customTools?: readonly CustomTool[];
  secrets: Secrets;
  /** False takes each picture at once. */
  settle: boolean;
}
