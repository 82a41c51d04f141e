import { Eye, Globe, Hand, Info, type LucideIcon, ShieldQuestion } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { counted } from '../../../src/journal/amounts.ts';
import type { LastEntry } from '../../../src/journal/entries.ts';
import { oneLine, plain } from '../../../src/text.ts';
import type { Item, QuestionItem, StepItem, WordsItem } from '../trace/items.ts';
import { wordsFor } from '../trace/wording.ts';
import { Notice } from '../ui/states.tsx';
import { Badge, sentence, toneOf } from '../ui/status.tsx';
import { stopwatch } from '../ui/time.tsx';

interface Props {
  item: Item;
  /** When the run began. */
  since: string;
  live: boolean;
  selected: boolean;
  onSelect: (index: number) => void;
}

export const Row = memo(function Row({ item, since, live, selected, onSelect }: Props): ReactNode {
  const stop = (line: LineProps): ReactNode => (
    <button type="button" className="line" aria-current={selected} onClick={() => onSelect(item.index)}>
      <Line {...line} />
      <time dateTime={item.time}>{stopwatch(since, item.time)}</time>
    </button>
  );
  switch (item.kind) {
    case 'words':
      return <Words {...item} />;
    case 'step':
      return stop(stepLine(item, live));
    case 'question':
      return stop(questionLine(item, live));
    case 'note':
      if (item.shot) return stop({ Icon: Eye, object: 'Looked at the screen', detail: item.text });
      return (
        <div className="line">
          <Line
            Icon={['takeover', 'handback'].includes(item.topic) ? Hand : Info}
            aside={
              item.topic === 'response' ? `The site answered ${item.text.replace(' ', ' to ')}` : item.text
            }
          />
        </div>
      );
    case 'request': {
      const { method, url, verdict, reason = '' } = item.request;
      const more = item.more ? `And ${item.more} more to this host. ` : '';
      return (
        <div className="line" title={oneLine(url, 2000)}>
          <Line Icon={Globe} verb={method} object={oneLine(url)} status={verdict} detail={more + reason} />
        </div>
      );
    }
    case 'end':
      return <Ending {...item.end} />;
  }
});

interface LineProps {
  Icon: LucideIcon;
  verb?: string;
  object?: string;
  /** Takes the place of the verb and its object, and is never cut. */
  aside?: string;
  status?: string;
  detail?: string;
}

function Line({ Icon, verb, object, aside, status, detail }: LineProps): ReactNode {
  return (
    <>
      <span className="line-icon" data-tone={status && toneOf(status)}>
        <Icon />
      </span>
      <span className="line-body">
        {aside ? (
          <span className="line-aside">{plain(aside)}</span>
        ) : (
          <span className="line-head">
            {verb && <b>{verb}</b>} <bdi>{object}</bdi> {status && <Badge status={status} />}
          </span>
        )}
        {detail && <span className="line-detail">{oneLine(detail, 240)}</span>}
      </span>
    </>
  );
}

/** A step with no outcome is under way, or else nobody knows what came of it. */
export function stepStatus({ outcome }: StepItem, live: boolean): string {
  return outcome?.status ?? (live ? 'running' : 'unknown');
}

export function questionStatus({ answer }: QuestionItem, live: boolean): string {
  if (answer?.approved) return 'approved';
  if (answer) return answer.reviewer === 'nobody' ? 'unanswered' : 'rejected';
  return live ? 'waiting' : 'unanswered';
}

function stepLine(item: StepItem, live: boolean): LineProps {
  const status = stepStatus(item, live);
  return {
    ...wordsFor(item.intent),
    // A badge that showed for the few milliseconds of each step would only flicker.
    status: status === 'ok' || status === 'running' ? undefined : status,
    detail: status === 'error' || status === 'denied' ? item.outcome?.text : undefined,
  };
}

function questionLine(item: QuestionItem, live: boolean): LineProps {
  return {
    Icon: ShieldQuestion,
    verb: 'Approval',
    object: oneLine(item.question.recipient),
    status: questionStatus(item, live),
    detail: item.question.action,
  };
}

export function Words({ speaker, text }: Pick<WordsItem, 'speaker' | 'text'>): ReactNode {
  return (
    <p className="words" data-speaker={speaker} dir="auto">
      <span className="unseen">{{ person: 'You: ', model: 'Model: ', thinking: 'Thinking: ' }[speaker]}</span>
      {plain(text)}
    </p>
  );
}

function Ending({ status, stop, check, unsaved, files }: LastEntry): ReactNode {
  return (
    <div className="ending">
      <Notice tone={toneOf(status)}>
        <b>{sentence(status)}</b> · {files.length ? counted(files.length, 'file') : 'no files'} changed
        {check && ` · check ${check.exitCode === 0 ? 'passed' : 'failed'}`}
        {stop && <p>{plain(stop.reason)}</p>}
        {unsaved && <p>Left unsaved: {plain(unsaved.join(', '))}</p>}
      </Notice>
    </div>
  );
}
