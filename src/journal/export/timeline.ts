import { basename } from 'node:path';
import { type Point, toPicture, type View } from '../../actions/geometry.ts';
import { formatDuration } from '../amounts.ts';
import type { AnswerEntry, Entry, MessageEntry, NetworkEntry, QuestionEntry } from '../entries.ts';
import type { RunRecord } from '../read.ts';
import { inputText, isRoutineRequest, type Step, targetText } from '../steps.ts';
import { badge, facts, type Markup, markup, moment, toneOf } from './markup.ts';

/** The id under which the report holds a picture, once however often it shows it. */
export function pictureId(path: string): string {
  return `picture-${basename(path)}`;
}

/** The run in the order in which it happened. `shown` gains the name of each picture that is used. */
export function* timelineOf(
  run: RunRecord,
  entries: readonly Entry[],
  shown: Set<string>,
): Generator<Markup> {
  const steps = new Map(run.steps.map((step) => [step.step, step]));
  const answers = new Map(entries.flatMap((entry) => (entry.type === 'answer' ? [[entry.id, entry]] : [])));
  const attached = new Set(run.steps.flatMap(({ screenshot }) => (screenshot ? basename(screenshot) : [])));
  const picture = (path: string | null | undefined, caption: string, at?: Point): Markup | undefined => {
    if (!path) return undefined;
    shown.add(basename(path));
    return figure(path, caption, run.view, at);
  };
  /** The whole screen as it was last seen. A click is marked on it, since that is where it was aimed. */
  let screen: string | undefined;

  for (const entry of entries) {
    const step = entry.type === 'intent' || entry.type === 'outcome' ? steps.get(entry.step) : undefined;
    if (entry.type === 'intent' && step) {
      const { point, screenshot, tool } = step;
      const before = point && picture(screen, 'Last seen before this step, with its point marked', point);
      const after = picture(
        screenshot,
        tool === 'zoom' ? 'Zoomed in' : 'After this step',
        screen ? undefined : point,
      );
      yield stepItem(step, [before, after]);
    } else if (entry.type === 'outcome') {
      if (step?.tool !== 'zoom') screen = entry.screenshot ?? screen;
    } else if (entry.type === 'question') {
      yield questionItem(
        entry,
        answers.get(entry.id),
        picture(entry.screenshot, 'What the reviewer was shown'),
      );
    } else if (entry.type === 'note') {
      screen = entry.screenshot ?? screen;
      if (entry.topic !== 'look') {
        yield aside(entry.topic, entry.time, entry.text, picture(entry.screenshot, 'The screen'));
      } else if (!attached.has(basename(entry.screenshot ?? ''))) {
        yield aside('The screen', entry.time, '', picture(entry.screenshot, 'As the model saw it'));
      }
    } else if (entry.type === 'message') {
      const text = textOf(entry);
      if (text) yield aside(entry.role === 'assistant' ? 'Model' : 'To the model', entry.time, text);
    } else if (entry.type === 'network' && !isRoutineRequest(entry) && !steps.has(entry.step ?? 0)) {
      yield markup`<li><span class="dot plain"></span><div class="stack aside">${request(entry)}</div></li>`;
    }
  }
}

function textOf({ content }: MessageEntry): string {
  return (content as { type?: string; text?: string }[])
    .flatMap((block) => (block.type === 'text' ? (block.text ?? []) : []))
    .join('\n\n');
}

function clock(time: string): Markup {
  return markup`<time class="end" datetime="${time}" title="${moment(time)}">${time.slice(11, 19)}</time>`;
}

function figure(path: string, caption: string, view: View, at: Point | undefined): Markup {
  const { width, height } = view.picture;
  const point = at && toPicture(at, view);
  const ring = (kind: string): Markup | undefined =>
    point && markup`<circle class="${kind}" cx="${point.x}" cy="${point.y}" r="${Math.round(width / 45)}"/>`;
  return markup`<figure><label><input type="checkbox" aria-label="Enlarge">
<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${caption}"><use href="#${pictureId(path)}"/>${ring('mark halo')}${ring('mark')}</svg>
</label><figcaption>${caption}</figcaption></figure>`;
}

function pictures(figures: (Markup | undefined)[]): Markup | false {
  return figures.some(Boolean) && markup`<div class="pictures">${figures}</div>`;
}

export function request({ verdict, method, url, reason }: Omit<NetworkEntry, 'type' | 'step'>): Markup {
  return markup`<p class="row">${badge(verdict)}<code>${method} ${url}</code><span class="soft">${reason}</span></p>`;
}

function aside(title: string, time: string, text: string, shot?: Markup): Markup {
  return markup`<li><span class="dot plain"></span><div class="stack aside">
<p class="row"><b class="soft">${title}</b>${clock(time)}</p><p class="prose" dir="auto">${text}</p>${pictures([shot])}</div></li>`;
}

function stepItem(step: Step, figures: (Markup | undefined)[]): Markup {
  const { status, stop, review, text } = step;
  const decision = step.decision && `${step.decision}${step.rule ? ` (${step.rule})` : ''}`;
  const answer = review && `${review.approved ? 'approved' : 'refused'} by ${review.reviewer}`;
  const line = [targetText(step), decision && `Policy: ${decision}`, answer].filter(Boolean).join(' · ');
  const input = inputText(step);
  const saysMore = text !== '' && text !== 'OK' && text !== stop?.reason && status !== 'skipped';
  return markup`<li id="step-${step.step}"><a class="dot ${toneOf(status)}" href="#step-${step.step}">${step.step}</a>
<div class="card stack">
<div><div class="row"><h3>${step.tool}</h3><code>${input.length <= 80 && input}</code>${badge(status)}${clock(step.time)}</div>
<p class="soft">${line}</p></div>
${input.length > 80 && markup`<pre class="output">${input}</pre>`}
${stop && markup`<p class="notice ${toneOf(status)}"><b>Source: ${stop.source}.</b> ${stop.reason}</p>`}
${status === 'unknown' && markup`<p class="notice warn"><b>No result was recorded.</b> The step may or may not have taken effect.</p>`}
${saysMore && markup`<pre class="output">${text}</pre>`}
${step.network.map(request)}${pictures(figures)}
<details><summary>Record</summary>${facts({
    Input: markup`<code>${JSON.stringify(step.input)}</code>`,
    'Tool use': step.toolUseId,
    Request: step.requestId,
    'Policy version': step.policyVersion,
    Reviewed: review && `${moment(review.at)} by ${review.reviewer}`,
    Duration: step.durationMs !== null && formatDuration(step.durationMs),
  })}</details></div></li>`;
}

function questionItem(
  question: QuestionEntry & Entry,
  answer: AnswerEntry | undefined,
  shot?: Markup,
): Markup {
  const verdict = answer ? (answer.approved ? 'approved' : 'refused') : 'unanswered';
  const values = question.values.map(({ label, value }) => `${label}: ${value}`).join('\n');
  return markup`<li><span class="dot info">?</span><div class="card stack">
<div class="row"><h3>Approval${question.step !== null && ` for step ${question.step}`}</h3>${badge(verdict)}${clock(question.time)}</div>
${facts({
  Action: question.action,
  Recipient: question.recipient,
  'Expected change': question.expectedChange,
  Values: values,
  Answered: answer && `${moment(answer.at)} by ${answer.reviewer}`,
  Reason: answer?.reason,
})}${pictures([shot])}</div></li>`;
}
