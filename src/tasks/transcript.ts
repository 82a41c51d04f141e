import type { Picture } from '../actions/action.ts';
import { imageBlock, textBlock, type ImageBlock, type TextBlock } from '../actions/wire.ts';
import type { Block, MessageEvent, NoteEvent } from '../agent/events.ts';
import { apply, callsIn, mapParts, NO_HISTORY, type History } from '../agent/history.ts';
import { packPictures } from '../agent/pictures.ts';
import { ownSummary } from '../agent/prompt.ts';
import { EnvironmentError } from '../errors.ts';
import { DOUBTFUL_MASK, holdsMask } from '../gate/masks.ts';
import type { Gate } from '../gate/ports.ts';
import { StrayPasswords, typedBy } from '../gate/strays.ts';
import type { Entry, MessageEntry } from '../journal/entries.ts';
import type { Journal } from '../journal/ports.ts';
import { NotFoundError, readPicture } from '../journal/read.ts';
import type { Step } from '../journal/steps.ts';
import { mentionsPassword } from '../policy/passwords.ts';

// The conversation as a journal holds it: pictures by reference, and no password. A reply is stored before
// anyone knows where its typing will land, so a call's input is kept only in the record of its step.

interface Reference {
  type: 'journal';
  path: string;
  runId?: string;
}

/** A block whose words the API has signed. It takes such a block back only as it was. */
interface Signed {
  type: string;
  thinking?: string;
  content?: string;
  signature?: string;
}

type Conceal = (text: string) => string;

/** Returns what keeps secrets and passwords out of the words of this message. */
export function concealerFor({ content }: MessageEvent, gate: Gate): Conceal {
  const words = content.map((block) => (block.type === 'text' ? block.text : signedWords(block))).join('\n');
  const calls = callsIn(content);
  // A reply that speaks of a password and types no secret may be quoting the one that it is about to type.
  const doubtful = new StrayPasswords(DOUBTFUL_MASK);
  if (mentionsPassword(words) && !JSON.stringify(calls).includes('{{secret:'))
    for (const text of calls.flatMap(typedBy)) doubtful.add(text);
  return (text) => doubtful.conceal(gate.strays.conceal(gate.redact(text)));
}

export function messageEntry(event: MessageEvent, journal: Journal, conceal: Conceal): MessageEntry {
  const store = ({ source }: ImageBlock): Reference => ({
    type: 'journal',
    path: journal.store({
      bytes: Buffer.from(source.data, 'base64'),
      mediaType: source.media_type,
    } as Picture),
  });
  const stored = (block: Block): unknown => {
    switch (block.type) {
      case 'text':
        return { ...block, text: conceal(block.text) };
      case 'image':
        return { type: 'image', source: store(block) };
      case 'tool_use':
        return { ...block, input: undefined };
      case 'tool_result':
        return { ...block, content: block.content.map(stored) };
      default: {
        const { type } = block;
        const words = conceal(signedWords(block));
        return words === signedWords(block)
          ? block
          : { type, [type === 'thinking' ? type : 'content']: words };
      }
    }
  };
  return { ...event, content: event.content.map(stored) };
}

function signedWords(block: Block): string {
  const { type, thinking, content } = block as Signed;
  return (type === 'compaction' ? content : thinking) ?? '';
}

const lostSignature = (block: Block): boolean => signedWords(block) !== '' && !(block as Signed).signature;

/** A message as it can be sent again. Thinking that was changed is left out, and such a summary becomes text. */
function sendable(entry: MessageEvent, steps: ReadonlyMap<string, Step>): MessageEvent {
  const summary = entry.content.find((block) => block.type === 'compaction' && lostSignature(block));
  if (summary) return { ...entry, role: 'user', content: [textBlock(ownSummary(signedWords(summary)))] };
  const content = entry.content
    .filter((block) => !lostSignature(block))
    .map((block) =>
      block.type === 'tool_use' ? { ...block, input: steps.get(block.id)?.input ?? {} } : block,
    );
  return { ...entry, content };
}

/**
 * The history that these records end with, oldest first. Only the pictures that it still holds are read.
 * `altered`: the records leave out something that the model saw or wrote.
 */
export async function rebuildHistory(
  records: readonly { runId: string; entries: Entry[] }[],
  steps: ReadonlyMap<string, Step>,
): Promise<{ history: History; altered: boolean }> {
  let history = NO_HISTORY;
  let altered = false;
  for (const { runId, entries } of records) {
    for (const entry of entries) {
      if (entry.type === 'note') history = apply(history, entry as NoteEvent);
      if (entry.type !== 'message') continue;
      const stored = entry as MessageEvent;
      const message = sendable(stored, steps);
      if (entry.restart) altered = false;
      altered ||=
        stored.content.some(
          (block) => lostSignature(block) || (block.type === 'tool_use' && !steps.has(block.id)),
        ) || holdsMask(JSON.stringify(message.content));
      const content = mapParts(message.content, (part) =>
        part.type === 'image' ? { ...part, source: Object.assign(part.source, { runId }) } : part,
      );
      if (content.length > 0) history = apply(history, { ...message, content });
    }
  }
  const load = ({ source }: ImageBlock): ImageBlock | TextBlock => {
    const { runId = '', path } = source as unknown as Reference;
    try {
      return imageBlock(readPicture(runId, path) as Picture);
    } catch (error) {
      if (!(error instanceof NotFoundError || error instanceof EnvironmentError)) throw error;
      // A power cut can lose the last pictures, and the model is about to get a new one.
      return textBlock('[This picture was lost.]');
    }
  };
  const messages = history.messages.map(async ({ role, content }) => ({
    role,
    content: await packPictures(mapParts(content, (part) => (part.type === 'image' ? load(part) : part))),
  }));
  return { history: { ...history, messages: await Promise.all(messages) }, altered };
}
