import { readdirSync, readFileSync } from 'node:fs';

function read(path) {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

/** The ids of all of a process's descendants. */
export function descendants(pid) {
  const found = [pid];
  for (const parent of found) {
    const threads = isRunning(parent) ? readdirSync(`/proc/${parent}/task`) : [];
    for (const thread of threads)
      found.push(...read(`/proc/${parent}/task/${thread}/children`).split(' ').filter(Boolean).map(Number));
  }
  return found.slice(1);
}

export const isRunning = (pid) => /\) [^Z]/.test(read(`/proc/${pid}/stat`));
export const nameOf = (pid) => read(`/proc/${pid}/comm`).trim();
export const wordsOf = (pid) => read(`/proc/${pid}/cmdline`).split('\0');
export const environmentOf = (pid) => read(`/proc/${pid}/environ`);
