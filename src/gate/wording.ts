import type { Action } from '../actions/action.ts';
import { type Point, toPicture, type View } from '../actions/geometry.ts';
import { chordName } from '../actions/keys.ts';
import type { Category, Decision, Facts } from '../policy/policy.ts';
import { oneLine } from '../text.ts';

// An action in words, for the person who is asked about it.

const CHANGES: Readonly<Record<Category, string>> = {
  pay: 'Makes a payment or places an order.',
  terms: 'Accepts terms.',
  change: 'Changes or deletes data.',
  publish: 'Publishes something.',
  send: 'Sends data.',
};

export function recipientOf({ url, opens, paths, application, window }: Facts): string {
  const host = URL.parse(opens ?? url ?? '')?.host;
  const place = application && window ? `${application} (${window})` : application;
  return host || paths?.join(', ') || opens || place || 'this desktop';
}

export function changeOf({ category, reason }: Decision): string {
  return category ? `${CHANGES[category]} ${reason}` : reason;
}

/** Text and commands are given whole: a person cannot approve what was cut off. */
export function describe(action: Action, facts: Facts, view: View): string {
  const at = (point?: Point): string => {
    const shown = point && toPicture(point, view);
    return shown ? ` at [${shown.x}, ${shown.y}]` : '';
  };
  const { control, submits } = facts;
  const target = control ? `${control.role} "${oneLine(control.name)}"` : 'an unidentified target';
  const holding = 'hold' in action && action.hold.length > 0 ? `, holding ${chordName(action.hold)}` : '';
  const activating = submits ? `, which activates "${oneLine(submits.name)}"` : '';
  const press = (keys: string): string =>
    `Press ${keys} in ${target}${keys.endsWith('Return') ? activating : ''}`;
  switch (action.kind) {
    case 'click': {
      const verb =
        ['', 'Double-click', 'Triple-click'][action.count - 1] ||
        { left: 'Click', middle: 'Middle-click', right: 'Right-click' }[action.button];
      return `${verb} ${target}${at(action.at)}${holding}`;
    }
    case 'drag':
      return `Drag from${at(action.from).slice(3)} to ${target}${at(action.to)}${holding}`;
    case 'move':
      return `Move the pointer to ${target}${at(action.to)}`;
    case 'mouse_down':
      return `Press the mouse button on ${target}`;
    case 'mouse_up':
      return `Release the mouse button on ${target}`;
    case 'scroll':
      return `Scroll ${action.direction} by ${action.amount} over ${target}${at(action.at)}${holding}`;
    case 'type':
      return action.text === '\n' ? press('Return') : `Type ${JSON.stringify(action.text)} into ${target}`;
    case 'key':
      return press(chordName(action.chord)) + (action.repeat > 1 ? `, ${action.repeat} times` : '');
    case 'hold_key':
      return `${press(chordName(action.chord))}, for ${action.seconds} s`;
    case 'screenshot':
      return 'Take a screenshot';
    case 'zoom':
      return 'Zoom in on the screen';
    case 'cursor_position':
      return "Read the pointer's position";
    case 'wait':
      return `Wait ${action.seconds} s`;
    case 'open':
      return `Open ${action.target}`;
    case 'shell':
      return `Run in the shell: ${action.command}`;
    case 'shell_restart':
      return 'Restart the shell';
    case 'view_file':
      return `Read ${action.path}`;
    case 'create_file':
      return `Write ${JSON.stringify(action.text)} to ${action.path}`;
    case 'replace_text':
      return `In ${action.path}, replace ${JSON.stringify(action.old)} with ${JSON.stringify(action.new)}`;
    case 'insert_text':
      return `In ${action.path}, insert ${JSON.stringify(action.text)} after line ${action.line}`;
    case 'custom':
      return `Call ${action.name} with ${JSON.stringify(action.input)}`;
  }
}
