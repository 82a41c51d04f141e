import type { ImageLimits, Size } from '../actions/geometry.ts';
import type { CustomTool } from '../gate/ports.ts';
import type { Reviewer } from './ports.ts';

export const DEFAULT_SIZE: Size = { width: 1280, height: 800 };

/** What a desktop is started with. All of it is plain data, which a journal or a task file can hold. */
export interface DesktopOptions {
  /** Default: a new folder under deskhand's state folder. */
  workspace?: string;
  /** Files, addresses or applications to open before the first action. */
  open?: string[];
  /** Default: 1280x800. */
  size?: Size;
  /** An X display that already exists, such as `:1`. No sandbox stands behind the gate there. */
  display?: string;
  /** A preset's name or a policy file's path. */
  policy?: string;
  /** A policy that no other option can loosen. */
  ceiling?: string;
  /** Hosts to read from, as `HOST[:PORT]`. */
  allow?: string[];
  /** Hosts to read from and send to without asking. */
  allowSend?: string[];
  tools?: ('bash' | 'editor')[];
  /** Each is `NAME[@HOST[:PORT]]`. The value is that of the environment variable NAME. */
  secrets?: string[];
  /** Keeps the browser's logins between runs under this name. */
  profile?: string;
  /** False takes each picture at once, without waiting for the application. */
  settle?: boolean;
}

/** What the program that drives a desktop adds. None of it is stored. */
export interface Driver {
  /** Default: every question is answered no. */
  approver?: Reviewer;
  customTools?: CustomTool[];
  /** Default: the high tier. */
  imageLimits?: ImageLimits;
  /** Secret values by name, looked up before the environment. */
  secretValues?: Record<string, string>;
  signal?: AbortSignal;
}
