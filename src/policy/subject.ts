import type { Action } from '../actions/action.ts';
import { addressOf, pathOfAddress } from './address.ts';
import { type Gesture, gestureOf, spell } from './gesture.ts';
import { fold } from './pattern.ts';
import { type Facts, WORKSPACE } from './policy.ts';
import type { ActionClass, Subject } from './rules.ts';

/** An action with all that follows from its facts, worked out once for every layer. */
export interface Attempt {
  action: Action;
  facts: Facts;
  gesture: Gesture;
  /** The page that holds the target. */
  page?: URL;
  /** The address that would be opened. */
  address?: URL;
  paths: string[];
  subject: Subject;
}

const CLASS_OF: Readonly<Record<Action['kind'], ActionClass>> = {
  screenshot: 'screenshot',
  zoom: 'zoom',
  cursor_position: 'cursor_position',
  wait: 'wait',
  move: 'move',
  scroll: 'scroll',
  click: 'click',
  mouse_down: 'click',
  mouse_up: 'click',
  drag: 'drag',
  type: 'type',
  key: 'key',
  hold_key: 'key',
  open: 'open',
  shell: 'bash',
  shell_restart: 'bash',
  view_file: 'view_file',
  create_file: 'edit_file',
  replace_text: 'edit_file',
  insert_text: 'edit_file',
  custom: 'custom',
};

export function attemptOf(action: Action, facts: Facts, workspace: string): Attempt {
  const gesture = gestureOf(action, facts);
  const page = URL.parse(facts.url?.replace(/^blob:/, '') ?? '') ?? undefined;
  // Whatever a field holds, the model can always erase it or leave.
  const address = facts.opens === undefined || gesture.retreats ? undefined : addressOf(facts.opens);
  const paths = gesture.retreats
    ? []
    : (facts.paths ?? present(facts.path, address && pathOfAddress(address)));
  const alike: ActionClass[] = [];
  if (gesture.activates) alike.push('click');
  if (gesture.keyboard && (gesture.text !== '' || gesture.transfers)) alike.push('type');
  if (action.kind === 'type' && gesture.enter) alike.push('key');
  // Moving the focus off a button does nothing to that button.
  const touched = gesture.retreats && !facts.field ? undefined : facts.control;
  const subject: Subject = {
    action: CLASS_OF[action.kind],
    alike,
    url: address ?? page,
    aliases: aliasesOf(paths, workspace),
    traits: {
      application: folded(action.kind === 'open' && !address ? facts.opens : facts.application),
      window: folded(facts.window),
      control: folded(touched?.name, gesture.activates?.name),
      path: paths.map((path) => path.normalize()),
      text: folded(textOf(action) ?? (gesture.text || undefined), gesture.retreats ? undefined : facts.value),
      key: folded('chord' in action ? spell(action.chord) : undefined, enterOf(action)),
      tool: folded(action.kind === 'custom' ? action.name : undefined),
    },
  };
  return { action, facts, gesture, page, address, paths, subject };
}

/** On a display that is not isolated, applications see the workspace at its real path, and rules need not. */
function aliasesOf(paths: readonly string[], workspace: string): Map<string, string> {
  return new Map(
    paths
      .filter((path) => `${path}/`.startsWith(`${workspace}/`))
      .map((path) => [path.normalize(), (WORKSPACE + path.slice(workspace.length)).normalize()]),
  );
}

function textOf(action: Action): string | undefined {
  if ('text' in action) return action.text;
  if (action.kind === 'shell') return action.command;
  if (action.kind === 'replace_text') return action.new;
  return action.kind === 'custom' ? JSON.stringify(action.input) : undefined;
}

function enterOf(action: Action): string | undefined {
  return action.kind === 'type' && action.text.includes('\n') ? 'Return' : undefined;
}

function present(...values: (string | undefined)[]): string[] {
  return values.filter((value) => value !== undefined);
}

function folded(...values: (string | undefined)[]): string[] {
  return present(...values).map(fold);
}
