import type { InputAction, Picture } from '../actions/action.ts';
import type { Point, Rect, Size } from '../actions/geometry.ts';
import type { Control, FormValue, Likeness, Mask, Observation, Span } from '../actions/observation.ts';

// What the rest of deskhand knows of a display. All points are the screen's pixels.
// A method throws EnvironmentError once the X server is gone.

/** The screen at one moment. */
export interface Frame {
  /** Equal for two frames when nothing was drawn between them. */
  version: number;
  /** Whether `area` looks the same in another frame. */
  matches(other: Frame, area: Rect): boolean;
  /** Cuts `region` (default: everything), paints `masks` over and scales to `size`. Results are cached. */
  encode(options: { size: Size; region?: Rect; masks?: readonly Mask[] }): Promise<Picture>;
}

/** What comes next: a picture, a `type`, or any other input. Each waits only for what it depends on. */
export type Purpose = 'picture' | 'typing' | 'input';

export interface Desktop {
  readonly size: Size;
  /** Whatever the outcome, only `mouse_down` leaves anything held. */
  perform(action: InputAction, signal: AbortSignal): Promise<void>;
  pointer(): Promise<Point>;
  /** Lets go of the left button. Tells whether it was down. */
  release(): Promise<boolean>;
  /**
   * Waits, within a bound, until the applications have finished reacting to the last input.
   * `prepare` is called in the lulls, so that a picture can be made while the wait goes on.
   */
  settle(purpose: Purpose, signal: AbortSignal, prepare?: () => Promise<unknown>): Promise<void>;
  frame(): Promise<Frame>;
  /** The version that a frame taken now would have. */
  version(): Promise<number>;
}

export interface WindowInfo {
  id: number;
  title: string;
  /** The class part of WM_CLASS. */
  className: string;
  /** As the application's own process namespace counts. */
  pid?: number;
  /** The client area. */
  bounds: Rect;
  /** With the title bar and borders. */
  frame?: Rect;
  /** `popup` is a menu or tooltip that the window manager does not manage. */
  type: 'normal' | 'dialog' | 'dock' | 'popup';
}

export interface Windows {
  /** The windows that are showing, topmost first. */
  visible(): Promise<WindowInfo[]>;
  /** All managed windows, minimised ones too. */
  all(): Promise<WindowInfo[]>;
  focused(): Promise<WindowInfo | undefined>;
}

/** Reads the applications through AT-SPI. Each call has a deadline, because applications hang. */
export interface Observer {
  /** What a click at the point would hit, or what has the focus. Past the deadline, what is known so far. */
  observe(target: Point | 'focus', signal: AbortSignal): Promise<Observation>;
  /** The values of the form around the target. Slower than `observe`. */
  form(target: Point | 'focus', signal: AbortSignal): Promise<FormValue[]>;
  /**
   * Where the text that `find` picks out is showing, in any window. It is no older than the call.
   * Given the `frame` that the masks are for, bars that look as they did are not read again.
   */
  masks(find: (text: string) => Span[], signal: AbortSignal, frame?: Frame): Promise<Mask[]>;
  /** The controls of the focused window that have this role and name, scrolled out of view or not. */
  controls(like: Likeness, signal: AbortSignal): Promise<Control[]>;
  /** The runs of text in the browser's page, scrolled out of view or not. What fields hold is left out. */
  pageText(signal: AbortSignal): Promise<string[]>;
  /** The titles of the windows that hold unsaved changes. */
  unsaved(signal: AbortSignal): Promise<string[]>;
  close(): void;
}
