import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.ts';
import type { Answer, Approver, Question } from '../../gate/ports.ts';
import { ifPresent } from '../../journal/disk.ts';
import { POLL_MS, type Job } from './job.ts';

// A question holds a form's values, so it goes by the shared volume. It stands for as long as its file does.

const QUESTION = /^question-([\w-]+)$/;

/** The worker's side: puts each question to the person who submitted the job. */
export function askSubmitter(job: Job): Approver {
  return async (question, signal) => {
    const [asked, answered] = [`question-${question.id}`, `answer-${question.id}`];
    job.write(asked, question);
    try {
      for (;;) {
        const reply = job.read(answered) as Answer | { failure: string } | undefined;
        if (reply && 'failure' in reply) throw new Error(reply.failure);
        if (reply) return reply;
        if (!job.attended) throw new Error('the command that submitted the job has ended.');
        await sleep(POLL_MS, undefined, { signal });
      }
    } finally {
      for (const name of [asked, answered]) rmSync(job.path(name), { force: true });
    }
  };
}

/** The submitter's side. */
export class Questions {
  readonly #job: Job;
  readonly #approver: Approver;
  readonly #fail: (error: unknown) => void;
  readonly #standing = new Map<string, AbortController>();

  /** `fail` hears of an answer that could not be written. */
  constructor(job: Job, approver: Approver, fail: (error: unknown) => void) {
    this.#job = job;
    this.#approver = approver;
    this.#fail = fail;
  }

  /** Puts those that are new to the approver, and takes back those that are gone. */
  look(): void {
    const ids = this.#job.names().flatMap((name) => QUESTION.exec(name)?.[1] ?? []);
    this.#withdrawAllBut(ids);
    for (const id of ids) if (!this.#standing.has(id)) this.#put(id).catch(this.#fail);
  }

  close(): void {
    this.#withdrawAllBut([]);
  }

  #withdrawAllBut(ids: string[]): void {
    for (const [id, standing] of this.#standing) {
      if (ids.includes(id)) continue;
      standing.abort();
      this.#standing.delete(id);
    }
  }

  async #put(id: string): Promise<void> {
    const standing = new AbortController();
    this.#standing.set(id, standing);
    let reply: Answer | { failure: string };
    try {
      const question = this.#job.read(`question-${id}`) as Question | undefined;
      if (!question) return;
      reply = await this.#approver(question, standing.signal);
    } catch (error) {
      reply = { failure: messageOf(error) };
    }
    if (!standing.signal.aborted) ifPresent(() => this.#job.write(`answer-${id}`, reply));
  }
}

/** Takes back what a lost worker left unanswered. */
export function withdrawQuestions(job: Job): void {
  for (const name of job.names()) if (QUESTION.test(name)) rmSync(job.path(name), { force: true });
}
