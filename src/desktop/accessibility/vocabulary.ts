/** AT-SPI's roles by number. Asking for the number keeps the names the same across its versions. */
export const ROLES: readonly string[] = `
  invalid, accelerator label, alert, animation, arrow, calendar, canvas, check box, check menu item,
  color chooser, column header, combo box, date editor, desktop icon, desktop frame, dial, dialog,
  directory pane, drawing area, file chooser, filler, focus traversable, font chooser, frame,
  glass pane, html container, icon, image, internal frame, label, layered pane, list, list item, menu,
  menu bar, menu item, option pane, page tab, page tab list, panel, password text, popup menu,
  progress bar, push button, radio button, radio menu item, root pane, row header, scroll bar,
  scroll pane, separator, slider, spin button, split pane, status bar, table, table cell,
  table column header, table row header, tearoff menu item, terminal, text, toggle button, tool bar,
  tool tip, tree, tree table, unknown, viewport, window, extended, header, footer, paragraph, ruler,
  application, autocomplete, editbar, embedded, entry, chart, caption, document frame, heading, page,
  section, redundant object, form, link, input method window, table row, tree item,
  document spreadsheet, document presentation, document text, document web, document email, comment,
  list box, grouping, image map, notification, info bar, level bar, title bar, block quote, audio,
  video, definition, article, landmark, log, marquee, math, rating, timer, static, math fraction,
  math root, subscript, superscript, description list, description term, description value, footnote,
  content deletion, content insertion, mark, suggestion, push button menu`
  .split(',')
  .map((role) => role.trim());

/** The bits of AT-SPI's state set that deskhand reads. */
export const STATES = {
  active: 1,
  busy: 3,
  checked: 4,
  editable: 7,
  focusable: 11,
  focused: 12,
  multiLine: 17,
  pressed: 20,
  selected: 23,
  showing: 25,
  vertical: 29,
  visible: 30,
  managesDescendants: 31,
  indeterminate: 32,
  isDefault: 39,
} as const;

export type State = keyof typeof STATES;

export const MENU_ITEMS: ReadonlySet<string> = new Set([
  'menu',
  'menu item',
  'check menu item',
  'radio menu item',
]);

export const BUTTONS: ReadonlySet<string> = new Set(['push button', 'toggle button', 'push button menu']);

export const BOXES: ReadonlySet<string> = new Set(['check box', 'radio button']);

export const TOGGLES: ReadonlySet<string> = new Set([
  ...BOXES,
  'toggle button',
  'check menu item',
  'radio menu item',
]);

export const CHOICES: ReadonlySet<string> = new Set([...BOXES, 'combo box', 'list box', 'slider']);

export const ENTRIES: ReadonlySet<string> = new Set([
  'entry',
  'text',
  'password text',
  'spin button',
  'editbar',
]);

/** LibreOffice's. */
export const DOCUMENTS: readonly string[] = [
  'document text',
  'document spreadsheet',
  'document presentation',
];

/** AT-SPI sends a set as 32-bit words. */
export function bitSet(bits: readonly number[], words: number): number[] {
  return Array.from({ length: words }, (_, word) =>
    bits.reduce((set, bit) => (bit >> 5 === word ? set | (1 << (bit & 31)) : set), 0),
  );
}
