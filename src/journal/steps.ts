import { join } from 'node:path';
import type { StepStatus, Stop } from '../actions/action.ts';
import type { Entry, IntentEntry, NetworkEntry, Review } from './entries.ts';
import { PICTURE_PATH } from './layout.ts';

/** An intent together with all that the journal says came of it. */
export interface Step extends Omit<IntentEntry, 'type' | 'review'> {
  time: string;
  reviewer: string | null;
  /** The last answer that a person gave about the step, or about a request that it caused. */
  review: Review | null;
  status: StepStatus;
  text: string;
  stop: Stop | null;
  /** An absolute path. */
  screenshot: string | null;
  durationMs: number | null;
  /** Its requests, other than the reads that were allowed. */
  network: Omit<NetworkEntry, 'type' | 'step'>[];
}

/** Null for anything but a picture's path, so that an edited journal cannot point at another file. */
export function pictureFile(folder: string, path: string | null | undefined): string | null {
  return path && PICTURE_PATH.test(path) ? join(folder, path) : null;
}

export function isRoutineRequest({ verdict, sends }: NetworkEntry): boolean {
  return verdict === 'allowed' && !sends;
}

export function stepsOf(entries: readonly Entry[], folder: string): Step[] {
  const steps = new Map<number | null | undefined, Step>();
  const askedAbout = new Map<string, number | null>();
  let last: Step | undefined;
  for (const entry of entries) {
    if (entry.type === 'intent') {
      const { type: _type, seq: _seq, review, ...intent } = entry;
      last = {
        ...intent,
        reviewer: review?.reviewer ?? null,
        review: review ?? null,
        status: 'unknown',
        text: '',
        stop: null,
        screenshot: null,
        durationMs: null,
        network: [],
      };
      steps.set(entry.step, last);
    } else if (entry.type === 'outcome') {
      const step = steps.get(entry.step);
      if (!step) continue;
      step.status = entry.status;
      step.input = entry.input ?? step.input;
      // What it went on to do was refused: a later piece of its text, or a request that it caused.
      if (entry.status === 'denied' && step.decision === 'allow') step.decision = 'deny';
      step.text = entry.text;
      step.stop = entry.stop;
      step.screenshot = pictureFile(folder, entry.screenshot) ?? step.screenshot;
      step.durationMs ??= Date.parse(entry.time) - Date.parse(step.time);
    } else if (entry.type === 'question') {
      askedAbout.set(entry.id, entry.step);
      const step = steps.get(entry.step);
      if (step?.decision === 'allow') step.decision = 'ask';
    } else if (entry.type === 'answer') {
      const { approved, reviewer, at, reason } = entry;
      const step = steps.get(askedAbout.get(entry.id));
      if (step) Object.assign(step, { reviewer, review: { approved, reviewer, at, reason } });
    } else if (entry.type === 'network' && !isRoutineRequest(entry)) {
      const { method, url, sends, verdict, rule, reason } = entry;
      steps.get(entry.step)?.network.push({ method, url, sends, verdict, rule, reason });
    } else if (entry.type === 'note' && entry.topic === 'look' && last) {
      last.screenshot ??= pictureFile(folder, entry.screenshot);
    }
  }
  return [...steps.values()];
}

/** A step's input as a person would write it: `(640, 400)`, `"hello"`, `ctrl+s`. Not yet safe to print. */
export function inputText({ tool, input }: Pick<Step, 'tool' | 'input'>): string {
  if (typeof input !== 'object' || input === null) return JSON.stringify(input) ?? '';
  return Object.entries(input)
    .filter(([name, value]) => value !== null && !(name === 'action' && value === tool))
    .map(([name, value]) => {
      if (name.endsWith('coordinate') && Array.isArray(value))
        return `(${value.map((part) => JSON.stringify(part)).join(', ')})`;
      if (typeof value === 'string' && tool !== 'type' && ['text', 'target', 'command'].includes(name))
        return value;
      return `${name === 'text' ? '' : `${name}: `}${JSON.stringify(value)}`;
    })
    .join(' ');
}

/** What the step touched, such as `push button "Save" in notes.txt`. */
export function targetText({ target }: Pick<Step, 'target'>): string {
  const { control, url, window, application } = target ?? {};
  const what = control && (control.name ? `${control.role} "${control.name}"` : control.role);
  return [what, url || window || application].filter(Boolean).join(' in ');
}
