import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspacePaths } from '../../src/tools/paths.ts';
import { folder } from '../support/files.js';

test("follows a link under the workspace's real path only where applications see it there", async () => {
  const [workspace, outside] = [folder(), folder()];
  symlinkSync(outside, join(workspace, 'link'));
  const path = join(workspace, 'link/notes.txt');
  expect(await workspacePaths(workspace, workspace).resolve(path)).toBe(join(outside, 'notes.txt'));
  expect(await workspacePaths(workspace).resolve(path)).toBe(path);
});
