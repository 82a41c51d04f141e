import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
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
