import { onTestFinished } from 'vitest';
import { click } from './blocks.js';
import { startDesk } from './desk.js';

export const YES = { approved: true, reviewer: 'test' };
export const NO = { approved: false, reviewer: 'test', reason: 'Not this one.' };

/** A desk for one test, whose reviewer notes each question and gives `answer`, or what that function returns. */
export async function reviewedDesk(options, answer, driver = {}) {
  const questions = [];
  const approver = async (question) => {
    questions.push(question);
    return typeof answer === 'function' ? answer(question) : answer;
  };
  const desk = await startDesk(options, { approver, ...driver });
  onTestFinished(() => desk.close());
  const entries = (type) => desk.entries().filter((entry) => entry.type === type);
  return {
    ...desk,
    questions,
    outcomes: () => entries('outcome'),
    /** The journal's entries for the requests whose address holds `part`. */
    traffic: (part = '') => entries('network').filter(({ url }) => url.includes(part)),
  };
}

/** A page on which each link, field and button has a row of its own, for `clickRow`. */
export const rows = (html) =>
  '<!doctype html><title>Page</title><style>body, form, p { margin: 0 } a, input, button, select, textarea ' +
  `{ display: block; box-sizing: border-box; width: 600px; height: 80px; font: 20px sans-serif }</style>${html}`;

/** Rows count from 0, and begin below the browser's toolbar. */
export const clickRow = (row) => click(80, 128 + 80 * row);
