import type { Picture } from '../actions/action.ts';
import { imageBlock, textBlock, type ImageBlock, type TextBlock } from '../actions/wire.ts';
import type { Block, MessageEvent, NoteEvent } from '../agent/events.ts';
import { apply, mapParts, NO_HISTORY, type History } from '../agent/history.ts';
import { packPictures } from '../agent/pictures.ts';
import { EnvironmentError } from '../errors.ts';
import type { Entry, MessageEntry } from '../journal/entries.ts';
import { NotFoundError, readPicture } from '../journal/read.ts';
import type { Run } from '../runtime/ports.ts';

// The conversation as a journal holds it: pictures by reference, and no secret's value.

interface Reference {
  type: 'journal';
  path: string;
  runId?: string;
}

/** Opaque to us, and the API wants them back to the byte. */
const SEALED = new Set(['signature', 'data', 'encrypted_content', 'id', 'tool_use_id', 'type']);

export function messageEntry(event: MessageEvent, { journal, gate }: Run): MessageEntry {
  const store = ({ source }: ImageBlock): Reference => ({
    type: 'journal',
    path: journal.store({
      bytes: Buffer.from(source.data, 'base64'),
      mediaType: source.media_type,
    } as Picture),
  });
  const stored = (value: unknown, isInput: boolean): unknown => {
    if (typeof value === 'string') return gate.redact(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((inner) => stored(inner, isInput));
    if (!isInput && (value as Block).type === 'image')
      return { type: 'image', source: store(value as ImageBlock) };
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [
        key,
        !isInput && SEALED.has(key) ? inner : stored(inner, isInput || key === 'input'),
      ]),
    );
  };
  return { ...event, content: stored(event.content, false) as unknown[] };
}

/** The history that these records end with, oldest first. Only the pictures that it still holds are read. */
export async function rebuildHistory(
  records: readonly { runId: string; entries: Entry[] }[],
): Promise<History> {
  let history = NO_HISTORY;
  for (const { runId, entries } of records) {
    for (const entry of entries) {
      if (entry.type === 'note') history = apply(history, entry as NoteEvent);
      if (entry.type !== 'message') continue;
      const content = mapParts(entry.content as Block[], (part) =>
        part.type === 'image' ? { ...part, source: Object.assign(part.source, { runId }) } : part,
      );
      history = apply(history, { ...entry, content });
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
  return { ...history, messages: await Promise.all(messages) };
}
