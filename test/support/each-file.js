import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

// Every test file has a scratch folder and a state folder of its own, and never sees a real key.
const scratch = mkdtempSync(join(tmpdir(), 'deskhand-test-'));
process.env.DESKHAND_TEST_SCRATCH = scratch;
process.env.DESKHAND_HOME = join(scratch, 'home');
for (const name of Object.keys(process.env)) if (name.startsWith('ANTHROPIC_')) delete process.env[name];
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

fc.configureGlobal({ seed: 20260801 });
