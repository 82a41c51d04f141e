import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { listRuns } from '../../src/journal/list.ts';
import { showRun } from '../../src/journal/read.ts';
import { verifyRun } from '../../src/journal/verify.ts';
import { click, screenshot } from '../support/blocks.js';
import { startExec } from '../support/cli.js';
import { folder } from '../support/files.js';

const KILLS = 100;
const CLICKS = 40;
const POLICY = `version: 1
rules:
  - { name: bare-window, action: click, effect: allow, overrides: unidentified }
`;

/** A display that outlives every kill, filled by a window that notes each point it sees the pointer at. */
async function startWitness() {
  const server = spawn('Xvfb', [
    '-displayfd',
    '1',
    '-screen',
    '0',
    '640x480x24',
    '-nolisten',
    'tcp',
    '-noreset',
  ]);
  onTestFinished(() => server.kill());
  const display = `:${String(await once(server.stdout, 'data')).trim()}`;
  const xev = spawn('stdbuf', ['-oL', 'xev', '-display', display, '-geometry', '640x480+0+0']);
  onTestFinished(() => xev.kill());
  const witness = { display, shown: false, points: new Set() };
  createInterface(xev.stdout).on('line', (line) => {
    witness.shown ||= line.startsWith('Expose');
    const point = /root:\((\d+,\d+)\)/.exec(line)?.[1];
    if (point && point !== '320,240') witness.points.add(point);
  });
  await expect.poll(() => witness.shown).toBe(true);
  return witness;
}

test(
  `after ${KILLS} kills every journal opens, and every action that arrived has its intent`,
  { timeout: 600_000 },
  async () => {
    const witness = await startWitness();
    const policy = join(folder({ 'policy.yaml': POLICY }), 'policy.yaml');
    const flags = ['--display', witness.display, '--policy', policy, '--workspace', folder({ 'a.txt': 'a' })];
    const moments = fc.sample(fc.noBias(fc.record({ answers: fc.nat(12), thenMs: fc.nat(20) })), KILLS);

    for (const [kill, { answers, thenMs }] of moments.entries()) {
      const exec = startExec(flags);
      // No two actions of the whole test go to the same point.
      const batches = Array.from({ length: CLICKS }, (_, n) => {
        const clicked = click(10 + 15 * n, 10 + kill);
        return exec.batch(clicked, ...(n % 4 === 3 ? [screenshot()] : [])).catch(() => {});
      });
      // With no answer to wait for, the kill falls somewhere in the start.
      await (answers === 0 ? sleep(thenMs * 25) : batches[answers - 1].then(() => sleep(thenMs)));
      exec.child.kill('SIGKILL');
      const { status, stderr } = await exec.ended;
      expect(status, stderr).toBeNull();
    }

    const steps = [];
    for (const { runId } of await listRuns()) {
      expect(await verifyRun(runId)).toMatchObject({ ok: true, state: 'interrupted' });
      const run = await showRun(runId);
      expect(run.status).toBe('interrupted');
      expect(run.steps.slice(0, -1).filter((step) => step.status !== 'ok')).toEqual([]);
      steps.push(...run.steps);
    }
    const clicks = steps.filter((step) => step.tool === 'left_click');
    const pointOf = (step) => step.input.coordinate.join();
    const finished = clicks.filter((step) => step.status === 'ok').map(pointOf);
    await expect.poll(() => finished.filter((point) => !witness.points.has(point))).toEqual([]);
    const intended = new Set(clicks.map(pointOf));
    expect([...witness.points].filter((point) => !intended.has(point))).toEqual([]);
    expect(finished.length).toBeGreaterThan(KILLS);
    expect(steps.some((step) => step.status === 'unknown')).toBe(true);
  },
);
