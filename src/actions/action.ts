import type { Point, Rect } from './geometry.ts';

export interface Key {
  /** One spelling for each key: `ctrl`, `shift`, `alt`, `super`, `Return`, `space`, `F5`, `s`, `+`. */
  name: string;
  keysym: number;
}

/** Keys that go down in order and come up in reverse. */
export type Chord = readonly Key[];

/** What the mouse and keyboard do. Points are the screen's pixels; no point means at the pointer. */
export type InputAction =
  | { kind: 'click'; button: 'left' | 'middle' | 'right'; count: 1 | 2 | 3; at?: Point; hold: Chord }
  | { kind: 'drag'; from: Point; to: Point; hold: Chord }
  | { kind: 'move'; to: Point }
  | { kind: 'mouse_down' }
  | { kind: 'mouse_up' }
  | { kind: 'scroll'; direction: 'up' | 'down' | 'left' | 'right'; amount: number; at?: Point; hold: Chord }
  /** Every line break in `text` is one `\n`. */
  | { kind: 'type'; text: string }
  | { kind: 'key'; chord: Chord; repeat: number }
  | { kind: 'hold_key'; chord: Chord; seconds: number };

export type LookAction =
  | { kind: 'screenshot' }
  | { kind: 'zoom'; region: Rect }
  | { kind: 'cursor_position' }
  | { kind: 'wait'; seconds: number };

export type ShellAction = { kind: 'shell'; command: string } | { kind: 'shell_restart' };

export type EditAction =
  | { kind: 'view_file'; path: string; range?: [number, number] }
  | { kind: 'create_file'; path: string; text: string }
  | { kind: 'replace_text'; path: string; old: string; new: string }
  | { kind: 'insert_text'; path: string; line: number; text: string };

/** Everything that a model can ask for, whichever tool version it speaks. */
export type Action =
  | InputAction
  | LookAction
  | ShellAction
  | EditAction
  | { kind: 'open'; target: string }
  | { kind: 'custom'; name: string; input: unknown };

/** Why a step or a run did not go on. */
export interface Stop {
  source: 'policy' | 'invalid_input' | 'environment' | 'limit' | 'human';
  reason: string;
}

export type StepStatus = 'ok' | 'error' | 'denied' | 'skipped' | 'unknown';

/** An encoded image. */
export interface Picture {
  bytes: Buffer;
  mediaType: 'image/png' | 'image/jpeg';
  width: number;
  height: number;
}
