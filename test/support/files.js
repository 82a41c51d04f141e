import { mkdirSync, mkdtempSync, writeFileSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A new folder that holds `files` ({path: content}). It goes when the test file ends. */
export function folder(files = {}) {
  const root = mkdtempSync(join(process.env.DESKHAND_TEST_SCRATCH, 'folder-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** The text of every file in the state folder. */
export const storedFiles = () =>
  readdirSync(process.env.DESKHAND_HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
