import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';

/** Runs `work` with every core taken by a loop. */
export async function underLoad(work) {
  const loop = () => spawn('timeout', ['120', 'sh', '-c', 'while :; do :; done']);
  const loops = Array.from({ length: availableParallelism() }, loop);
  await work().finally(() => loops.forEach((running) => running.kill()));
}
