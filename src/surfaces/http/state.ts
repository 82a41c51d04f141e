import { basename } from 'node:path';
import { KNOWN_MODELS } from '../../agent/models.ts';
import { DEFAULT_MAX_TURNS, DEFAULT_MODEL } from '../../agent/options.ts';
import { PICTURES } from '../../journal/layout.ts';
import { PRESET_NAMES } from '../../policy/presets.ts';
import { DEFAULT_SIZE } from '../../runtime/options.ts';
import { APPLICATIONS } from '../../sandbox/applications/list.ts';
import type { Desk } from '../../service/board.ts';
import type { OpenQuestion } from '../../service/inbox.ts';
import { VERSION } from '../version.ts';
import type { Backend } from './route.ts';
import type { Approval, Desktop, Info, State } from './schemas.ts';

/** There is one token, so the journal can say no more of whoever used it. */
export const PERSON = 'console';

export function approvalOf({ screenshot, ...question }: OpenQuestion): Approval {
  return {
    ...question,
    screenshot: screenshot && `/v1/runs/${question.runId}/${PICTURES}/${basename(screenshot)}`,
  };
}

export function desktopOf({ id, station, run: { journal }, running, viewers }: Desk): Desktop {
  return {
    id,
    runId: journal.runId,
    state: running ? 'running' : 'idle',
    surface: journal.start.surface,
    workspace: station.workspace,
    size: station.description.view.picture,
    viewable: station.description.isolated,
    takenOver: viewers.takenOver,
  };
}

export function stateOf({ board, host }: Backend): State {
  return {
    desktops: board.desks().map(desktopOf),
    approvals: board.inbox.list().map(approvalOf),
    queued: host?.jobs.waiting().map(({ runId, task }) => ({ runId, task })) ?? [],
    demo: host?.demo.state ?? null,
  };
}

export function infoOf({ host }: Backend): Info {
  const { settings = {} } = host ?? {};
  const { model = DEFAULT_MODEL, maxTurns = DEFAULT_MAX_TURNS, maxCost, platform = 'anthropic' } = settings;
  const { policy, workspace, open = [], allow = [], size = DEFAULT_SIZE, secrets = [] } = settings;
  const { allowSend = [], tools = [], check, profile } = settings;
  const { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_PROFILE } = process.env;
  return {
    version: VERSION,
    canStart: host !== undefined,
    // Only a cloud platform's own client knows where its credentials are.
    hasKey:
      platform !== 'anthropic' || Boolean(ANTHROPIC_API_KEY || ANTHROPIC_AUTH_TOKEN || ANTHROPIC_PROFILE),
    models: KNOWN_MODELS,
    presets: [...PRESET_NAMES],
    policyFixed: policy !== undefined,
    applications: APPLICATIONS.map(({ name, title }) => ({ name, title })),
    secrets,
    defaults: {
      model,
      policy: policy ?? 'default',
      maxTurns,
      maxCost,
      workspace,
      open,
      allow,
      allowSend,
      tools,
      check,
      profile,
      size,
    },
  };
}
