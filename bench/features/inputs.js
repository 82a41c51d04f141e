import { randomBytes } from 'node:crypto';

export const lines = (length, line) => Array.from({ length }, (_, n) => `${line(n)}\n`).join('');

/** Files of 2 kB that all differ, a hundred to a folder. */
export const manyFiles = (length) =>
  Object.fromEntries(
    Array.from({ length }, (_, n) => [
      `folder-${Math.floor(n / 100)}/file-${n}.txt`,
      lines(40, () => randomBytes(25).toString('hex')),
    ]),
  );

export const eachOf = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));
