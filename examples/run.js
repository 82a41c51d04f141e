// Runs a task, and prints each step as it happens.   node examples/run.js WORKSPACE
import { run } from 'deskhand';

const result = await run({
  task: "Add the line 'Checked' to notes.txt",
  workspace: process.argv[2],
  open: ['notes.txt'],
  check: 'grep -qx Checked notes.txt',
  maxCost: 1,
  signal: AbortSignal.timeout(10 * 60_000),
  onEvent(event) {
    if (event.type === 'intent') console.log(event.step, event.tool, event.decision);
  },
});

console.log(result.status, JSON.stringify(result.files));
