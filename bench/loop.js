// The agent loop on a real desktop, against the stand-in. That runs in a process of its own, so that its
// work and memory are not counted as deskhand's.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import sharp from 'sharp';
import { inputTokens } from '../dist/agent/cost.js';
import { run, startDesktop } from '../dist/surfaces/sdk/index.js';
import { median } from './support/figures.js';

const MEGABYTE = 1e6;
const task = 'Enter the invoices.';
const member = (name, text) => ({ type: 'tool_use', toolset_name: 'computer', name, input: { text } });

/** Calls `work` with a client's options, and returns what it returns with the size of each request. */
async function withModel(script, work) {
  const child = fork(new URL('./support/standin.js', import.meta.url));
  const exchange = async (message) => (child.send(message), (await once(child, 'message'))[0]);
  try {
    const result = await work({ apiKey: 'none', baseURL: await exchange(script) });
    const { bytes, rejections } = await exchange('tell');
    if (rejections.length > 0) throw new Error(`The stand-in rejected a request: ${rejections[0]}`);
    return { result, megabytes: bytes / MEGABYTE };
  } finally {
    child.kill();
  }
}

/** The way of Anthropic's reference loop: a full PNG in the result of every action, and all of them kept. */
async function referenceLoop(clientOptions) {
  const client = new Anthropic(clientOptions);
  const desktop = await startDesktop({ open: ['calc'] });
  async function picture() {
    const [{ source }] = await desktop.act('screenshot');
    // deskhand's PNGs are made for speed. At zlib's usual level they are smaller, which favours the reference.
    const png = await sharp(Buffer.from(source.data, 'base64')).png({ compressionLevel: 6 }).toBuffer();
    return { type: 'image', source: { ...source, media_type: 'image/png', data: png.toString('base64') } };
  }
  const request = {
    model: 'claude-opus-5-6',
    max_tokens: 4096,
    tools: [{ type: 'computer_toolset_20260801' }],
  };
  try {
    // Both loops start with a look at the screen.
    const messages = [{ role: 'user', content: [{ type: 'text', text: task }, await picture()] }];
    for (;;) {
      const { content, stop_reason: reason } = await client.beta.messages.create({ ...request, messages });
      if (reason !== 'tool_use') return;
      const results = [];
      for (const call of content.filter(({ type }) => type === 'tool_use')) {
        const [result] = (await desktop.batch([call])).results;
        results.push({ ...result, content: [await picture()] });
      }
      messages.push({ role: 'assistant', content }, { role: 'user', content: results });
    }
  } finally {
    await desktop.close();
  }
}

async function requestBytes(report, steps, perTurn) {
  const cells = Array.from({ length: steps }, (_, index) => {
    const row = Math.floor(index / 3) + 1;
    return member('type', [`Supplier ${row}\t`, `INV-${row * 991}\t`, `${row * 37}\n`][index % 3]);
  });
  const turns = Array.from({ length: steps / perTurn }, (_, turn) =>
    cells.slice(turn * perTurn, (turn + 1) * perTurn),
  );
  const script = [...turns, 'Entered.', 'They need not be saved.'];
  const ours = await withModel(script, (clientOptions) => run({ task, open: ['calc'], clientOptions }));
  const theirs = await withModel(script, referenceLoop);
  report({
    work: `Bytes sent for ${steps} steps in Calc, ${perTurn} to a turn`,
    ours: ours.megabytes,
    peer: 'a full PNG after every action, all kept',
    theirs: theirs.megabytes,
    unit: 'MB',
    target: 'at most half',
    met: ours.megabytes <= theirs.megabytes / 2,
  });
}

async function longRun(report, steps) {
  const workspace = mkdtempSync(join(tmpdir(), 'deskhand-bench-loop-'));
  writeFileSync(join(workspace, 'log.txt'), '');
  const lines = Array.from({ length: steps }, (_, index) => [member('type', `Line ${index}\n`)]);
  const turns = [];
  const onEvent = ({ type, durationMs }) => {
    if (type === 'turn')
      turns.push({
        at: performance.now(),
        durationMs,
        cpu: process.cpuUsage(),
        rss: process.memoryUsage.rss(),
      });
  };
  const { result } = await withModel([...lines, [member('key', 'ctrl+s')], 'Done.'], (clientOptions) =>
    run({ task, workspace, open: ['log.txt'], maxTurns: 2 * steps, clientOptions, onEvent }),
  ).finally(() => rmSync(workspace, { recursive: true }));
  if (result.status !== 'done')
    throw new Error(`The long run ended as ${result.status}: ${result.stop?.reason}`);

  const cpuOf = ({ cpu }) => (cpu.user + cpu.system) / 1000;
  const samples = turns.slice(1).map((turn, index) => ({
    between: turn.at - turn.durationMs - turns[index].at,
    cpu: cpuOf(turn) - cpuOf(turns[index]),
    memory: turn.rss / MEGABYTE,
  }));
  const fifth = Math.floor(samples.length / 5);
  for (const [name, work, unit] of [
    ['between', 'From a reply to the next request (typing, settling, picture, journal)', 'ms'],
    ['cpu', "deskhand's own processor time for a turn", 'ms'],
    ['memory', "deskhand's resident memory", 'MB'],
  ]) {
    // The first fifth is left out: in it, the history and the heap are still growing to their working size.
    const [early, late] = [samples.slice(fifth, 2 * fifth), samples.slice(-fifth)].map((part) =>
      part.map((each) => each[name]),
    );
    report({
      work: `${work}, last fifth of ${steps} steps`,
      ours: late,
      peer: 'the second fifth',
      theirs: early,
      unit,
      target: 'bounded: under 1.5 times as much',
      met: median(late) < 1.5 * median(early),
    });
  }
  const cached = (100 * result.usage.cache_read_input_tokens) / inputTokens(result.usage);
  report({
    work: `Input read from the simulated cache over ${steps} steps`,
    ours: cached,
    unit: '%',
    target: 'at least 90%',
    met: cached >= 90,
  });
}

export default async function (report, { quick }) {
  // First, so that the reference's history is not in the memory that is measured.
  await longRun(report, quick ? 25 : 500);
  for (const perTurn of [1, 3]) await requestBytes(report, 30, perTurn);
}
