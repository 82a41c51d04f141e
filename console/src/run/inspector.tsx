import type { ReactNode } from 'react';
import { formatDuration } from '../../../src/journal/amounts.ts';
import type { FormValue } from '../../../src/actions/observation.ts';
import type { Review } from '../../../src/journal/entries.ts';
import { plain } from '../../../src/text.ts';
import type { Item, QuestionItem, StepItem } from '../trace/items.ts';
import { wordsFor } from '../trace/wording.ts';
import { Facts } from '../ui/facts.tsx';
import { Badge } from '../ui/status.tsx';
import { fullTime } from '../ui/time.tsx';
import { questionStatus, stepStatus } from './rows.tsx';

/** All that the journal says of one moment. */
export function Inspector({ item, live }: { item: Item; live: boolean }): ReactNode {
  return (
    <section className="inspector" aria-label="Details" tabIndex={0}>
      {item.kind === 'step' && <StepDetails item={item} live={live} />}
      {item.kind === 'question' && <QuestionDetails item={item} live={live} />}
      {item.kind === 'note' && (
        <>
          <h2>Looked at the screen</h2>
          <Facts of={{ Time: fullTime(item.time), 'The model was told': item.text }} />
        </>
      )}
    </section>
  );
}

function StepDetails({ item, live }: { item: StepItem; live: boolean }): ReactNode {
  const { intent, outcome, time } = item;
  const { control, window, application, url } = intent.target ?? {};
  const status = stepStatus(item, live);
  const input = JSON.stringify(intent.input);
  return (
    <>
      <h2>
        Step {intent.step}: {wordsFor(intent).verb}
        <Badge status={status}>{status === 'ok' ? 'OK' : undefined}</Badge>
      </h2>
      <Facts
        of={{
          Input: input !== '{}' && <code>{plain(input)}</code>,
          Target: control && `${control.role}${control.name && ` “${control.name}”`}`,
          Window: window ?? application,
          Address: url,
          Policy: intent.decision && [intent.decision, intent.rule].filter(Boolean).join(' · '),
          Review: intent.review && reviewText(intent.review),
          Result: outcome?.text && outcome.text !== 'OK' && <code>{plain(outcome.text)}</code>,
          Warning:
            status === 'unknown' && 'No result was recorded. The step may or may not have taken effect.',
          Time: `${fullTime(time)}${outcome ? ` · ${formatDuration(Date.parse(outcome.time) - Date.parse(time))}` : ''}`,
        }}
      />
    </>
  );
}

function QuestionDetails({ item, live }: { item: QuestionItem; live: boolean }): ReactNode {
  const { question, answer } = item;
  return (
    <>
      <h2>
        Approval <Badge status={questionStatus(item, live)} />
      </h2>
      <Facts
        of={{
          Action: question.action,
          Recipient: question.recipient,
          'Expected change': question.expectedChange,
          Values: question.values.length > 0 && <Values values={question.values} />,
          Review: answer && reviewText(answer),
        }}
      />
    </>
  );
}

export function Values({ values }: { values: FormValue[] }): ReactNode {
  return (
    <table className="values">
      <tbody>
        {values.map(({ label, value }, index) => (
          <tr key={index}>
            <th scope="row">{plain(label) || 'No label'}</th>
            <td dir="auto">{plain(value)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function reviewText({ approved, reviewer, at, reason }: Review): string {
  return `${approved ? 'Approved' : 'Refused'} by ${reviewer}, ${fullTime(at)}${reason ? `: ${reason}` : ''}`;
}
