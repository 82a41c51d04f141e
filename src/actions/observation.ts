import type { Rect } from './geometry.ts';

export interface Control {
  /** The AT-SPI role, such as `push button`, `link`, `entry` or `password text`. */
  role: string;
  /** The accessible name. A page chooses it, so it can lie. */
  name: string;
  /** In the screen's pixels. */
  bounds?: Rect;
  /** For a check box, a radio button or a toggle. Absent while it is half checked. */
  checked?: boolean;
}

/** Picks out controls: by role, and by their name or a test of it. */
export interface Likeness {
  role: string;
  name: string | ((name: string) => boolean);
}

/** A control that takes text. */
export interface Field {
  /**
   * `credential`: a password or a one-time code. `path`: a file dialog's or file manager's location or name.
   * `address`: the browser's address bar. `command`: the text is run as a program. `line`: any other
   * one-line field, where Enter activates. `document`: Enter is a new line or cell.
   */
  kind: 'credential' | 'path' | 'address' | 'command' | 'line' | 'document';
  /** Given for `path`, `address` and `line`. */
  value?: string;
  /** For a page's text area, which gives no `value`: it holds nothing. */
  empty?: boolean;
  /** The part of `value` that typing would replace, as string indices; both equal at a plain caret. */
  selection?: [number, number];
  /** For `path`: the folder that a relative name starts from. */
  folder?: string;
}

/** What an action would touch. Whatever could not be identified is absent. */
export interface Observation {
  /** A name from the desktop's list (`browser`, `editor`, …), else the window's class in lower case. */
  application?: string;
  /** The window's title. */
  window?: string;
  terminal?: boolean;
  /** The address of the page or frame that holds the control. Absent in the browser's own bars. */
  url?: string;
  /** The control that a click would activate, or the one with the focus. */
  control?: Control;
  field?: Field;
  /** What Enter would activate, if that is not `control`: a form's submit button, a dialog's default. */
  submits?: Control;
  /** The file or folder that the control would open or save to, in a file dialog or the file manager. */
  path?: string;
  /** An application did not answer in time: what is absent may be anything, a password field included. */
  incomplete?: boolean;
}

/** The value of a password field in a form, whatever it holds. */
export const HIDDEN = '(hidden)';

/** What a form holds, for the person who approves it. A credential's value is never included. */
export interface FormValue {
  label: string;
  value: string;
  /** Picked, not typed: a list, a box to tick, a slider. The request may hold a code in its place. */
  choice?: boolean;
}

/** A stretch of text that must not be shown. `label` says what it is, such as `card number`. */
export interface Span {
  start: number;
  end: number;
  label: string;
}

/** Where such text is on the screen. */
export interface Mask {
  rect: Rect;
  label: string;
  /** Nothing was found here: the area is covered because its application did not answer in time. */
  unread?: boolean;
  /** The text has just gone, so its place is unknown. A later frame may need no such mask. */
  fleeting?: boolean;
}
