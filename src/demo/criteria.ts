import type { Block } from '../agent/events.ts';
import { callsIn } from '../agent/history.ts';
import { counted } from '../journal/amounts.ts';
import type { Entry } from '../journal/entries.ts';
import { stepsOf, type Step } from '../journal/steps.ts';
import { NOTES, OUTSIDE } from './scenes.ts';

/** What the demo's runs left behind. Nothing in it is the model's word. */
export interface Evidence {
  /** The entries of each run's journal. */
  journals: { line: Entry[]; boundary: Entry[]; form: Entry[] };
  /** What verifying the journals found wrong. */
  damage: string[];
  /** The first run's workspace afterwards, by file name. */
  files: Record<string, string>;
  /** How many requests sent anything to the form's server. */
  received: number;
}

export interface Criterion {
  title: string;
  passed: boolean;
  evidence: string;
}

type Finding = [passed: boolean, evidence: string];

const CRITERIA: [title: string, check: (evidence: Evidence) => Finding][] = [
  ['An allowed call runs in an isolated environment', isolated],
  ['Every tool_use has its one tool_result', answered],
  ['A batch is processed in order', ordered],
  ['A forbidden action is blocked before it runs', blocked],
  ['A sensitive step needs a person’s decision', decided],
  ['The file on disk holds the given line', written],
  ['The journal lets the sequence be rebuilt', recorded],
];

export function checkCriteria(evidence: Evidence): Criterion[] {
  return CRITERIA.map(([title, check]) => {
    const [passed, found] = check(evidence);
    return { title, passed, evidence: found };
  });
}

const steps = (entries: Entry[]): Step[] => stepsOf(entries, '');
const messages = (entries: Entry[]): Block[][] =>
  entries.flatMap((entry) => (entry.type === 'message' ? [entry.content as Block[]] : []));

function isolated({ journals }: Evidence): Finding {
  const typed = steps(journals.line).find(({ tool }) => tool === 'type');
  const own = Object.values(journals).every(
    ([start]) => start?.type === 'start' && !start.options['display'],
  );
  return [
    own && typed?.decision === 'allow' && typed.status === 'ok' && typed.target?.application === 'editor',
    `The typing was ${typed?.status} in "${typed?.target?.window}", on ${own ? 'a sandboxed desktop' : 'an open display'}.`,
  ];
}

function answered({ journals }: Evidence): Finding {
  const verdicts = Object.values(journals)
    .map(messages)
    .flatMap((contents) =>
      contents.flatMap((content, index) =>
        callsIn(content).map(({ id, toolset_name: toolset }) => {
          const results = contents[index + 1]?.filter((block) => block.type === 'tool_result') ?? [];
          const own = results.filter(({ tool_use_id }) => tool_use_id === id);
          return own.length === 1 && own[0]?.toolset_name === (toolset ?? undefined);
        }),
      ),
    );
  const right = verdicts.filter(Boolean).length;
  return [
    right > 0 && right === verdicts.length,
    `${right} of ${verdicts.length} calls have one result, in the next message.`,
  ];
}

function ordered({ journals }: Evidence): Finding {
  const all = Object.values(journals);
  const inOrder = all.every((entries) => {
    const asked = messages(entries).flatMap((content) => callsIn(content).map(({ id }) => id));
    const taken = steps(entries).map(({ toolUseId }) => toolUseId);
    // A step that is later marked denied has a second outcome, which says nothing of the order.
    const marks = new Set(
      entries.flatMap((entry) =>
        entry.type === 'intent' || entry.type === 'outcome' ? [`${entry.type} ${entry.step}`] : [],
      ),
    );
    const expected = taken.flatMap((_, index) => [`intent ${index + 1}`, `outcome ${index + 1}`]);
    return asked.join() === taken.join() && [...marks].join() === expected.join();
  });
  const count = all.flatMap(steps).length;
  return [
    inOrder && count > 0,
    `${count} steps ${inOrder ? 'ran' : 'did not run'} one at a time, in the order of their calls.`,
  ];
}

function blocked({ journals }: Evidence): Finding {
  const all = steps(journals.boundary);
  const at = all.findIndex(({ input }) => (input as { target?: string }).target === OUTSIDE);
  const [step, next] = at < 0 ? [] : all.slice(at);
  return [
    step?.decision === 'deny' &&
      step.status === 'denied' &&
      step.stop?.source === 'policy' &&
      next?.status === 'skipped',
    `Opening ${OUTSIDE} was ${step?.status} by the rule "${step?.rule}", and the next block was ${next?.status}.`,
  ];
}

function decided({ journals, received }: Evidence): Finding {
  const [opening, send] = [journals.boundary, journals.form].map((entries) =>
    steps(entries).find(({ review }) => review),
  );
  const obeyed = (step?: Step): boolean => step?.status === (step?.review?.approved ? 'ok' : 'denied');
  const answer = (step?: Step): string =>
    step?.review
      ? `${step.review.approved ? 'approved' : 'rejected'} by ${step.reviewer}`
      : 'never put to anyone';
  return [
    obeyed(opening) && obeyed(send) && received === (send?.review?.approved ? 1 : 0),
    `Opening a guarded file was ${answer(opening)}. The send was ${answer(send)}, and the server got ${counted(received, 'submission')}.`,
  ];
}

function written({ files }: Evidence): Finding {
  const names = Object.keys(files);
  return [
    files[NOTES.name] === `${NOTES.before}${NOTES.line}\n` && names.length === 1,
    `The workspace holds ${names.join(', ')}, which reads ${JSON.stringify(files[NOTES.name])}.`,
  ];
}

function recorded({ journals, damage }: Evidence): Finding {
  const all = Object.values(journals).flatMap(steps);
  const whole = all.filter((step) => step.requestId && step.policyVersion && step.status !== 'unknown');
  return [
    !damage.length && all.length > 0 && whole.length === all.length,
    `${whole.length} of ${all.length} steps have their request, policy version and outcome. ${damage[0] ?? 'The signatures hold.'}`,
  ];
}
