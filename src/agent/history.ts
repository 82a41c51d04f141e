import { textBlock, type ImageBlock, type TextBlock, type ToolUse } from '../actions/wire.ts';
import type { Block, Message, MessageEvent, NoteEvent } from './events.ts';

/** What the next request will hold. It changes only through `apply`, so its events can rebuild it. */
export interface History {
  messages: readonly Message[];
  /** The prompt was changed under a thinking block, so the API must be told to drop such blocks. */
  unbound: boolean;
}

export const NO_HISTORY: History = { messages: [], unbound: false };

export function apply(history: History, event: MessageEvent | NoteEvent): History {
  const { messages } = history;
  if (event.type === 'note') {
    if (event.topic === 'pruning') return { ...history, messages: pruned(messages) };
    return event.topic === 'unbinding' ? { ...history, unbound: true } : history;
  }
  const { role, content } = event;
  if (event.restart) return { messages: [{ role, content }], unbound: false };
  const last = messages.at(-1);
  return {
    ...history,
    messages:
      last?.role === role
        ? messages.with(-1, { role, content: [...last.content, ...content] })
        : [...messages, { role, content }],
  };
}

export function callsIn(content: readonly Block[] = []): ToolUse[] {
  return content.filter((block) => block.type === 'tool_use');
}

export function textIn(content: readonly Block[]): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** The pictures among `content`, with those inside its tool results. */
export function imagesIn(content: readonly Block[]): ImageBlock[] {
  return content
    .flatMap((block): Block[] => (block.type === 'tool_result' ? block.content : [block]))
    .filter((block) => block.type === 'image');
}

/** Changes each text and picture among `content`, and those inside its tool results. */
export function mapParts(
  content: readonly Block[],
  change: (part: TextBlock | ImageBlock, inResult: boolean) => TextBlock | ImageBlock,
): Block[] {
  return content.map((block) => {
    if (block.type === 'tool_result')
      return { ...block, content: block.content.map((part) => change(part, true)) };
    return block.type === 'text' || block.type === 'image' ? change(block, false) : block;
  });
}

/** The size of `content` as JSON, to within a few bytes a block. Pictures are not copied to learn it. */
export function bytesOf(content: readonly Block[]): number {
  return content.reduce((sum, block) => {
    if (block.type === 'image') return sum + block.source.data.length + 100;
    if (block.type === 'tool_result') return sum + bytesOf(block.content) + 150;
    return sum + Buffer.byteLength(JSON.stringify(block));
  }, 0);
}

const KEPT_IMAGES = 3;
const KEPT_CHARACTERS = 1000;

/** Without all but the last few pictures, and without long old output. A second time, one picture stays. */
export function pruned(messages: readonly Message[]): Message[] {
  const count = imagesIn(messages.flatMap(({ content }) => content)).length;
  let surplus = count - (count > KEPT_IMAGES ? KEPT_IMAGES : 1);
  return messages.map(({ role, content }, index) => ({
    role,
    content: mapParts(content, (part, inResult) => {
      if (part.type === 'image') return surplus-- > 0 ? textBlock('[An older picture was removed.]') : part;
      const long = inResult && index < messages.length - 1 && part.text.length > 2 * KEPT_CHARACTERS;
      const start = long && part.text.slice(0, KEPT_CHARACTERS).replace(/\p{Cs}$/u, '');
      return start ? textBlock(`${start}\n[The rest was removed.]`) : part;
    }),
  }));
}
