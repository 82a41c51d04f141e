import { mkdir, mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EnvironmentError } from '../errors.ts';
import type { Approver } from '../gate/ports.ts';
import { homeFolder } from '../home.ts';
import type { RunSummary } from '../journal/entries.ts';
import { readEntries } from '../journal/read.ts';
import { verifyRun } from '../journal/verify.ts';
import { startStandin } from '../standin/server.ts';
import type { Controls } from '../tasks/options.ts';
import { runTask } from '../tasks/run.ts';
import { checkCriteria, type Criterion, type Evidence } from './criteria.ts';
import { startFormServer } from './form-server.ts';
import { addLine, BOUNDARY_POLICY, crossBoundary, sendForm, type Scene } from './scenes.ts';

export interface DemoOptions extends Omit<Controls, 'answer'> {
  /** Default: a script that approves the second run's question and rejects the third's. */
  approver?: Approver;
  onScene?: (scene: { title: string; task: string }) => void;
  /** Runs each task. A caller that shows the desktop gives its own, built on `runOn`. */
  runTask?: typeof runTask;
}

export interface DemoResult {
  model: 'scripted';
  passed: boolean;
  criteria: Criterion[];
  runs: RunSummary[];
}

/** Keeps the journals from passing a scripted run off as a real model's. */
const MODEL = 'scripted';

/** Plays three runs on real desktops with a scripted model, and checks the acceptance criteria. */
export async function runDemo(options: DemoOptions = {}): Promise<DemoResult> {
  const { runs, evidence } = await playScenes(options);
  const criteria = checkCriteria(evidence);
  return { model: MODEL, passed: criteria.every(({ passed }) => passed), criteria, runs };
}

export async function playScenes(options: DemoOptions): Promise<{ runs: RunSummary[]; evidence: Evidence }> {
  const parent = join(homeFolder(), 'workspaces');
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const root = await mkdtemp(join(parent, 'demo-'));
  const policy = join(root, 'policy.yaml');
  await writeFile(policy, BOUNDARY_POLICY);
  const server = await startFormServer();
  try {
    const line = await play(addLine(), join(root, 'line'), options);
    const boundary = await play(crossBoundary(policy), join(root, 'boundary'), options);
    const form = await play(sendForm(server.host), join(root, 'form'), options);
    const runs = [line, boundary, form];
    const verdicts = await Promise.all(runs.map(({ runId }) => verifyRun(runId)));
    const evidence: Evidence = {
      journals: {
        line: readEntries(line.runId),
        boundary: readEntries(boundary.runId),
        form: readEntries(form.runId),
      },
      damage: verdicts.flatMap(({ problem }) => problem?.message ?? []),
      files: await filesIn(line.workspace),
      received: server.received(),
    };
    return { runs, evidence };
  } finally {
    server.close();
  }
}

async function play(scene: Scene, workspace: string, options: DemoOptions): Promise<RunSummary> {
  const { onScene, runTask: run = runTask, approver, ...controls } = options;
  await mkdir(workspace);
  for (const [name, text] of Object.entries(scene.files)) await writeFile(join(workspace, name), text);
  onScene?.({ title: scene.title, task: scene.options.task });
  const standin = await startStandin(scene.script, { laterModels: [MODEL] });
  try {
    const summary = await run(
      { ...scene.options, workspace, model: MODEL },
      {
        ...controls,
        approver: approver ?? (() => Promise.resolve({ approved: scene.approves, reviewer: 'demo:script' })),
        clientOptions: { apiKey: 'none', baseURL: standin.url },
      },
    );
    if (controls.signal?.aborted || controls.stop?.aborted)
      throw new DOMException('The demo was ended.', 'AbortError');
    if (summary.stop?.source === 'environment') throw new EnvironmentError(summary.stop.reason);
    return summary;
  } finally {
    await standin.close();
  }
}

async function filesIn(folder: string): Promise<Record<string, string>> {
  const files = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isFile());
  return Object.fromEntries(
    await Promise.all(files.map(async ({ name }) => [name, await readFile(join(folder, name), 'utf8')])),
  );
}
