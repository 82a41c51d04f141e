import { basename } from 'node:path';
import { oneLine } from '../../text.ts';
import { counted, formatCost, formatDuration } from '../amounts.ts';
import type { FileDiff } from '../diffs.ts';
import type { Entry } from '../entries.ts';
import { PICTURES } from '../layout.ts';
import { readPicture, type RunRecord } from '../read.ts';
import { isRoutineRequest } from '../steps.ts';
import { verdictOf, type Verification } from '../verify.ts';
import { badge, facts, type Markup, markup, moment, toneOf } from './markup.ts';
import { STYLE } from './style.ts';
import { pictureId, request, timelineOf } from './timeline.ts';

export interface Report {
  run: RunRecord;
  verification: Verification;
  diffs: FileDiff[];
  entries: Entry[];
}

const TITLE_LENGTH = 140;

/** One page that loads nothing and runs no script. It comes in pieces, so a long run needs little memory. */
export function* htmlOf(report: Report): Generator<string> {
  const { run, diffs, entries } = report;
  yield `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>${STYLE}</style>`;
  yield markup`<title>Run ${run.runId} · deskhand</title></head><body>
<header class="bar"><div><b>deskhand</b><span class="soft">Run report</span>
<nav><a href="#files">Files</a><a href="#timeline">Timeline</a><a href="#record">Record</a></nav></div></header>
<main>${overview(report)}
<h2 id="files">Files</h2>${diffs.length > 0 ? diffs.map(fileCard) : markup`<p class="soft">No file was changed.</p>`}
<h2 id="timeline">Timeline</h2>${run.steps.length === 0 && markup`<p class="soft">No step was taken.</p>`}
<ol class="timeline">`.source;
  const shown = new Set<string>();
  for (const item of timelineOf(run, entries, shown)) yield item.source;
  yield markup`</ol><h2 id="record">Record</h2>${record(report)}</main><svg class="store" aria-hidden="true"><defs>`
    .source;
  for (const name of shown) yield* picture(run, `${PICTURES}/${name}`);
  yield '</defs></svg></body></html>\n';
}

function overview({ run, verification }: Report): Markup {
  const { task, stop, check, steps, usage, unsaved } = run;
  const title = oneLine(task?.trim().split('\n')[0] || `Desktop driven through ${run.surface}`, TITLE_LENGTH);
  const tokens = Object.values(usage).reduce((sum: number, each: number) => sum + each, 0);
  const figures = {
    Steps: steps.length,
    Denied: steps.filter((step) => step.status === 'denied').length,
    'Files changed': run.files.length,
    ...(run.endedAt && { Duration: formatDuration(Date.parse(run.endedAt) - Date.parse(run.startedAt)) }),
    ...(run.turns > 0 && { Tokens: tokens.toLocaleString('en'), Cost: formatCost(run.costUsd) }),
  };
  const passed = check?.exitCode === 0;
  return markup`<p class="row">${badge(run.status)}<code class="soft">${run.runId}</code><span class="soft">${moment(run.startedAt)}</span></p>
<h1 dir="auto">${title}</h1>
<div class="card figures">${Object.entries(figures).map(([name, value]) => markup`<div><span class="soft">${name}</span><b>${value}</b></div>`)}</div>
<div class="card stack">
${task && task.trim() !== title && markup`<div><b class="soft">The task</b><p class="prose" dir="auto">${task}</p></div>`}
${run.text && markup`<div><b class="soft">The model's last words</b><p class="prose" dir="auto">${run.text}</p></div>`}
${stop && markup`<p class="notice ${toneOf(run.status)}"><b>Stopped. Source: ${stop.source}.</b> ${stop.reason}</p>`}
${check && markup`<p class="notice ${passed ? 'good' : 'bad'}"><b>${passed ? 'The check passed.' : `The check failed with status ${check.exitCode}.`}</b> <code>${check.command}</code></p>`}
${check?.output && markup`<pre class="output">${check.output}</pre>`}
${!check && run.status === 'done' && run.turns > 0 && markup`<p class="notice plain"><b>Not checked.</b> No check confirmed what the model reported.</p>`}
${!!unsaved?.length && markup`<p class="notice warn"><b>Left unsaved.</b> ${unsaved.join(', ')}</p>`}
<p class="notice ${toneOf(verification.state)}"><b>${verification.ok ? 'The journal is intact.' : 'The journal is damaged.'}</b> ${verdictOf(verification)}</p>
</div>`;
}

function fileCard({ path, change, patch, notes }: FileDiff): Markup {
  const tones: Record<string, string> = { '+': 'good', '-': 'bad', '@': 'plain', '\\': 'plain' };
  const lines = patch
    ?.split(/\r?\n/)
    .map((line) => markup`<span class="${tones[line.charAt(0)]}">${line.replace(/\r$/, '')}</span>`);
  return markup`<div class="card"><div class="stack"><p class="row">${badge(change)}<code>${path}</code><span class="soft">${notes.join('; ')}</span></p></div>
${lines && markup`<pre class="patch">${lines}</pre>`}</div>`;
}

function record({ run, verification, entries }: Report): Markup {
  const code = (text: string | null | undefined): Markup | undefined =>
    text ? markup`<code>${text}</code>` : undefined;
  const reads = entries.filter((entry) => entry.type === 'network').filter(isRoutineRequest);
  return markup`<div class="card stack">${facts({
    'Driven through': run.surface,
    Model: run.model && `${run.model}, ${counted(run.turns, 'turn')}`,
    'Goes on from': code(run.parent),
    Undoes: code(run.undoes),
    Workspace: code(run.workspace),
    'Files at the start':
      run.filesAtStart &&
      markup`${counted(run.filesAtStart.files, 'file')}, digest <code>${run.filesAtStart.digest}</code>`,
    'Policy version': code(run.policyVersion),
    'Signing key': code(verification.key),
    'Last line': code(verification.lastHash),
  })}
${reads.length > 0 && markup`<details><summary>${counted(reads.length, 'allowed read')} from the network</summary>${reads.map(request)}</details>`}
<p class="soft">Times are in UTC. This page is not signed. To check the journal itself, run <code>deskhand runs verify ${run.runId}</code>.</p></div>`;
}

function* picture({ runId, view }: RunRecord, path: string): Generator<string> {
  const { width, height } = view.picture;
  let found: ReturnType<typeof readPicture>;
  try {
    found = readPicture(runId, path);
  } catch {
    yield markup`<text id="${pictureId(path)}" x="50%" y="50%" text-anchor="middle" font-size="${width / 30}" fill="gray">The picture ${basename(path).slice(0, 8)} is missing or altered.</text>`
      .source;
    return;
  }
  yield markup`<image id="${pictureId(path)}" width="${width}" height="${height}" href="`.source;
  yield `data:${found.mediaType};base64,${found.bytes.toString('base64')}"/>`;
}
