import { setTimeout as sleep } from 'node:timers/promises';
import type { Action, InputAction } from '../actions/action.ts';
import { toPicture } from '../actions/geometry.ts';
import { chordName } from '../actions/keys.ts';
import { ActionError, messageOf } from '../errors.ts';
import { withMasks } from './masks.ts';
import { failed, Halt } from './outcome.ts';
import type { GateParts } from './parts.ts';
import { unlessAborted } from './waiting.ts';

/** What neither touches the mouse and keyboard nor takes a picture. */
export type ToolAction = Exclude<Action, InputAction | { kind: 'screenshot' | 'zoom' }>;

/** Carries out an action that has been allowed, and returns the result's text. */
export async function performTool(
  parts: GateParts,
  action: ToolAction,
  signal: AbortSignal,
): Promise<string> {
  switch (action.kind) {
    case 'cursor_position': {
      const { x, y } = toPicture(await parts.desktop.pointer(), parts.view);
      return `X=${x},Y=${y}`;
    }
    case 'wait':
      await sleep(action.seconds * 1000, undefined, { signal });
      return `Waited ${action.seconds}s.`;
    case 'open':
      return parts.opener.open(parts.opener.classify(action.target), signal);
    case 'shell':
    case 'shell_restart':
      return masked(parts, present(parts.shell, 'bash').perform(action, signal));
    case 'view_file':
    case 'create_file':
    case 'replace_text':
    case 'insert_text':
      return masked(parts, present(parts.editor, 'editor').perform(action, signal));
    case 'custom': {
      const tool = present(
        parts.customTools?.find(({ name }) => name === action.name),
        action.name,
      );
      try {
        return await unlessAborted(tool.run(action.input, signal), signal);
      } catch (error) {
        if (error instanceof ActionError || signal.aborted) throw error;
        // A fault in the caller's tool says nothing of the desktop, so the run goes on.
        throw new Halt(failed('environment', `The tool ${tool.name} failed: ${messageOf(error)}`));
      }
    }
  }
}

/** A tool's errors quote files and output too. */
async function masked(parts: GateParts, result: Promise<string>): Promise<string> {
  try {
    return withMasks(parts, await result);
  } catch (error) {
    throw error instanceof ActionError ? new ActionError(withMasks(parts, error.message)) : error;
  }
}

function present<T>(tool: T | undefined, name: string): T {
  if (!tool) throw new ActionError(`The ${name} tool is not available on this desktop.`);
  return tool;
}

export function doneText(action: InputAction): string {
  switch (action.kind) {
    case 'click':
      if (action.count > 1) return action.count === 2 ? 'Double-clicked.' : 'Triple-clicked.';
      return { left: 'Clicked.', middle: 'Middle-clicked.', right: 'Right-clicked.' }[action.button];
    case 'drag':
      return 'Dragged.';
    case 'move':
      return 'Moved the mouse.';
    case 'mouse_down':
      return 'Mouse button pressed.';
    case 'mouse_up':
      return 'Mouse button released.';
    case 'scroll':
      return `Scrolled ${action.direction}.`;
    case 'type':
      return 'Typed.';
    case 'key':
      return `Pressed ${chordName(action.chord)}.`;
    case 'hold_key':
      return `Held ${chordName(action.chord)} for ${action.seconds}s.`;
  }
}
