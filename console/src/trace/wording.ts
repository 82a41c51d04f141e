import {
  AppWindow,
  Camera,
  Command,
  FilePen,
  Flag,
  Hourglass,
  Keyboard,
  type LucideIcon,
  Mouse,
  MousePointer2,
  MousePointerClick,
  Move,
  SquareTerminal,
  Wrench,
  ZoomIn,
} from 'lucide-react';
import type { IntentEntry } from '../../../src/journal/entries.ts';
import { oneLine } from '../../../src/text.ts';

const TOOLS = new Map<string, [verb: string, icon: LucideIcon]>([
  ['screenshot', ['Screenshot', Camera]],
  ['zoom', ['Zoom', ZoomIn]],
  ['left_click', ['Click', MousePointerClick]],
  ['right_click', ['Right-click', MousePointerClick]],
  ['middle_click', ['Middle-click', MousePointerClick]],
  ['double_click', ['Double-click', MousePointerClick]],
  ['triple_click', ['Triple-click', MousePointerClick]],
  ['left_click_drag', ['Drag', Move]],
  ['mouse_move', ['Move to', MousePointer2]],
  ['left_mouse_down', ['Button down', Mouse]],
  ['left_mouse_up', ['Button up', Mouse]],
  ['cursor_position', ['Find the pointer', MousePointer2]],
  ['scroll', ['Scroll', Mouse]],
  ['type', ['Type', Keyboard]],
  ['key', ['Press', Command]],
  ['hold_key', ['Hold', Command]],
  ['wait', ['Wait', Hourglass]],
  ['open', ['Open', AppWindow]],
  ['bash', ['Shell', SquareTerminal]],
  ['str_replace_based_edit_tool', ['Editor', FilePen]],
  ['report', ['Report', Flag]],
]);

/** A step in a few words, such as `Click` and `“Save”`. */
export function wordsFor(intent: IntentEntry): { verb: string; object: string; Icon: LucideIcon } {
  const [verb, Icon] = TOOLS.get(intent.tool) ?? [oneLine(intent.tool, 40), Wrench];
  const control = intent.point && intent.tool.endsWith('click') && intent.target?.control?.name;
  return { verb, Icon, object: oneLine(control ? `“${control}”` : objectOf(intent), 160) };
}

function objectOf({ tool, input }: IntentEntry): string {
  return Object.entries(input ?? {})
    .flatMap(([name, value]: [string, unknown]) => {
      if (name === 'action' || value === null) return [];
      if (Array.isArray(value)) return `(${value.join(', ')})`;
      if (typeof value !== 'string')
        return `${name === 'repeat' ? '×' : ''}${JSON.stringify(value)}${name === 'duration' ? ' s' : ''}`;
      return tool === 'type' ? `“${value.replace(/\r?\n/g, '↵').replaceAll('\t', '⇥')}”` : value;
    })
    .join(' ');
}
