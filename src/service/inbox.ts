import type { Answer, Approver, Question } from '../gate/ports.ts';
import { NotFoundError } from '../journal/read.ts';

export interface OpenQuestion extends Question {
  askedAt: string;
}

/** The questions that wait for an answer from the console or the API. */
export class Inbox {
  readonly #open = new Map<string, { question: OpenQuestion; settle(answer: Answer): void }>();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  readonly ask: Approver = (question, signal) =>
    new Promise<Answer>((settle, withdraw) => {
      signal.throwIfAborted();
      this.#open.set(question.id, { question: { ...question, askedAt: new Date().toISOString() }, settle });
      signal.addEventListener('abort', () => {
        this.#remove(question.id);
        withdraw(signal.reason as Error);
      });
      this.#changed();
    });

  /** Oldest first. */
  list(): OpenQuestion[] {
    return [...this.#open.values()].map(({ question }) => question);
  }

  answer(id: string, answer: Answer): void {
    const open = this.#open.get(id);
    if (!open)
      throw new NotFoundError('No such approval is waiting. It may have been answered or withdrawn.');
    this.#remove(id);
    open.settle(answer);
  }

  #remove(id: string): void {
    if (this.#open.delete(id)) this.#changed();
  }
}
