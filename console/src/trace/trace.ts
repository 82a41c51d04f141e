import type { DeltaEvent } from '../../../src/agent/events.ts';
import type { Entry, FirstEntry, LastEntry, MessageEntry } from '../../../src/journal/entries.ts';
import { count, noTotals } from '../../../src/journal/summary.ts';
import type { Item, Shot } from './items.ts';

type Unplaced<T> = T extends unknown ? Omit<T, 'index' | 'time'> : never;
type EntryOf<Type> = Extract<Entry, { type: Type }>;

/** A run's timeline, built one entry at a time. No entry costs more for coming late in a long run. */
export class Trace {
  readonly items: Item[] = [];
  /** The items that can be stepped through, by index. */
  readonly stops: number[] = [];
  readonly totals = noTotals();
  start: FirstEntry | undefined;
  end: LastEntry | undefined;
  last: Entry | undefined;
  /** What the model is saying, until the journal has it. */
  draft: Pick<DeltaEvent, 'kind' | 'text'> | undefined;
  /** The last picture of the whole screen. */
  screen: Shot | undefined;
  readonly #steps = new Map<number, number>();
  readonly #questions = new Map<string, number>();
  readonly #reads = new Map<string, number>();
  /** Steps that are best shown by the next picture, once there is one. */
  #unseen: number[] = [];

  add(event: Entry | DeltaEvent): void {
    if (event.type === 'delta') {
      const before = this.draft?.kind === event.kind ? this.draft.text : '';
      this.draft = { kind: event.kind, text: before + event.text };
      return;
    }
    if (this.last && event.seq <= this.last.seq) return;
    this.last = event;
    count(this.totals, event);
    // The browser's requests go on while the model speaks. Anything else means that it has finished.
    if (event.type !== 'network') this.draft = undefined;
    this.#place(event);
  }

  #place(entry: Entry): void {
    switch (entry.type) {
      case 'start':
        return this.#begin(entry);
      case 'message':
        return this.#message(entry);
      case 'turn':
        return;
      case 'intent':
        return this.#intent(entry);
      case 'outcome':
        return this.#outcome(entry);
      case 'question': {
        const { screenshot: path } = entry;
        const shot = path ? { path, caption: 'What the reviewer was shown' } : this.screen;
        this.#questions.set(entry.id, this.items.length);
        return this.#pushStop({ kind: 'question', question: entry, shot });
      }
      case 'answer': {
        const item = this.items[this.#questions.get(entry.id) ?? -1];
        if (item?.kind === 'question') this.items[item.index] = { ...item, answer: entry };
        return;
      }
      case 'network':
        return this.#request(entry);
      case 'note':
        return this.#note(entry);
      case 'end':
        this.end = entry;
        return this.#push({ kind: 'end', end: entry });
    }
  }

  #begin(start: FirstEntry): void {
    this.start = start;
    // A follow-up keeps the first task as its own. What was said last is what began this record.
    const { loop } = start.options as { loop?: { said?: string[] } };
    const text = loop?.said?.at(-1) ?? start.task;
    if (text) this.#push({ kind: 'words', speaker: 'person', text });
  }

  #message({ role, content }: MessageEntry): void {
    if (role !== 'assistant') return;
    for (const block of content as { type?: string; text?: string; thinking?: string }[]) {
      const text = (block.text ?? block.thinking)?.trim();
      if (text) this.#push({ kind: 'words', speaker: block.type === 'text' ? 'model' : 'thinking', text });
    }
  }

  #intent(intent: EntryOf<'intent'>): void {
    const { point: mark } = intent;
    const caption = mark ? 'Where this step was aimed' : 'Last picture before this step';
    this.#steps.set(intent.step, this.items.length);
    if (!mark || !this.screen) this.#unseen.push(this.items.length);
    this.#pushStop({ kind: 'step', intent, shot: this.screen && { ...this.screen, caption, mark } });
  }

  #outcome(outcome: EntryOf<'outcome'>): void {
    const item = this.items[this.#steps.get(outcome.step) ?? -1];
    if (item?.kind !== 'step') return;
    const { screenshot: path } = outcome;
    const zoomed = item.intent.tool === 'zoom';
    if (path && zoomed) this.#unseen = this.#unseen.filter((index) => index !== item.index);
    else if (path) this.#see(path);
    const shot = path ? { path, caption: zoomed ? 'Zoomed in' : 'What the model saw' } : item.shot;
    const intent = { ...item.intent, input: outcome.input ?? item.intent.input };
    this.items[item.index] = { ...item, intent, outcome, shot };
  }

  #request(request: EntryOf<'network'>): void {
    const { verdict, sends, step, url } = request;
    // A held request has its question, and an allowed read is routine.
    if (verdict === 'held' || (verdict === 'allowed' && !sends)) return;
    if (!sends) {
      // One page can ask a blocked host for a hundred pictures.
      const group = `${step} ${verdict} ${URL.canParse(url) ? new URL(url).host : url}`;
      const first = this.items[this.#reads.get(group) ?? -1];
      if (first?.kind === 'request') {
        this.items[first.index] = { ...first, more: first.more + 1 };
        return;
      }
      this.#reads.set(group, this.items.length);
    }
    this.#push({ kind: 'request', request, more: 0 });
  }

  #note({ topic, text, screenshot: path }: EntryOf<'note'>): void {
    if (topic === 'reply') return this.#push({ kind: 'words', speaker: 'person', text });
    if (!path) return this.#push({ kind: 'note', topic, text });
    this.#see(path);
    this.#pushStop({ kind: 'note', topic, text, shot: { path, caption: 'What the model saw' } });
  }

  #see(path: string): void {
    this.screen = { path, caption: 'Last picture' };
    for (const index of this.#unseen.splice(0)) {
      const item = this.items[index];
      if (item?.kind !== 'step') continue;
      const shot = { path, caption: 'Next picture after this step', mark: item.intent.point };
      this.items[index] = { ...item, shot };
    }
  }

  #pushStop(item: Unplaced<Item>): void {
    this.stops.push(this.items.length);
    this.#push(item);
  }

  #push(item: Unplaced<Item>): void {
    this.items.push({ ...item, index: this.items.length, time: this.last?.time ?? '' });
  }
}
