import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { textOf, tool } from '../support/blocks.js';
import { startExec } from '../support/cli.js';
import { folder } from '../support/files.js';
import { serve } from '../support/pages.js';

const bash = (command) => tool('bash', { command });
const edit = (command, path, input) => tool('str_replace_based_edit_tool', { command, path, ...input });

describe('exec with both tools', () => {
  const SECRET = 'correct-horse-battery';
  const CARDS = 'ann,4111 1111 1111 1111,open\n';
  let workspace, exec, site, other;
  const answer = async (block) => textOf((await exec.batch(block))[0]);

  beforeAll(async () => {
    workspace = folder({ 'login.txt': `${SECRET}\n`, 'cards.csv': CARDS });
    [site, other] = await Promise.all([serve(() => 'from the site'), serve(() => 'from the other')]);
    const flags = [
      '--workspace',
      workspace,
      '--tools',
      'bash,editor',
      '--allow',
      site.host,
      '--secret',
      'PASSWORD',
    ];
    exec = startExec(flags, { env: { PASSWORD: SECRET } });
  });
  afterAll(() => Promise.all([exec.end(), site.close(), other.close()]));

  test('masks a card number in what both tools return, and lets no mask take its place', async () => {
    const masked = 'ann,{{masked:card number ending 1111}},open';

    expect(await answer(bash('cat cards.csv'))).toContain(masked);
    expect(await answer(bash('cat cards.csv; exit 1'))).not.toContain('4111');
    expect(await answer(edit('view', 'cards.csv'))).toContain(masked);
    expect(await answer(edit('create', 'cards.csv', { file_text: masked }))).toContain('nothing was done');
    expect(await answer(bash(`echo '${masked}' > cards.csv`))).toContain('nothing was done');
    expect(
      await answer(edit('str_replace', 'cards.csv', { old_str: 'open', new_str: 'paid' })),
    ).not.toContain('4111');
    expect(readFileSync(join(workspace, 'cards.csv'), 'utf8')).toBe(CARDS.replace('open', 'paid'));
  });

  test('runs a script that the editor wrote, and goes on after a failing command', async () => {
    const results = await exec.batch(
      edit('create', '/workspace/sub/sum.sh', { file_text: 'echo $((1 + 1))\n' }),
      edit('str_replace', 'sub/sum.sh', { old_str: '1 + 1', new_str: '20 + 22' }),
      edit('insert', 'sub/sum.sh', { insert_line: 1, insert_text: 'exit 3' }),
      bash('cd sub; sh sum.sh'),
      bash('pwd'),
      tool('bash', { restart: true }),
      bash('pwd'),
    );
    expect(results.filter((result) => result.is_error)).toEqual([]);
    expect([3, 4, 6].map((index) => textOf(results[index]))).toEqual([
      '42\n[exit status 3]',
      '/workspace/sub',
      '/workspace',
    ]);
    expect(readFileSync(join(workspace, 'sub/sum.sh'), 'utf8')).toBe('echo $((20 + 22))\nexit 3\n');
  });

  test('denies a link that leads outside, and skips the rest of the batch', async () => {
    const outside = folder({ private: 'not for the model' });
    symlinkSync(outside, join(workspace, 'out'));
    const results = await exec.batch(edit('view', 'out/private'), bash('touch ran'));
    expect(results.map((result) => result.is_error)).toEqual([true, true]);
    expect(textOf(results[0])).toContain('outside the workspace');
    expect(existsSync(join(workspace, 'ran'))).toBe(false);
    expect(await answer(bash('cat out/private'))).toContain('No such file');
  });

  test('lets no placeholder take the place of the secret in a file', async () => {
    const file_text = await answer(bash('cat login.txt'));

    expect(await answer(edit('create', 'login.txt', { file_text }))).toContain('nothing was done');
    expect(readFileSync(join(workspace, 'login.txt'), 'utf8')).toBe(`${SECRET}\n`);
  });

  test('redacts a secret from both tools, also where output is cut', async () => {
    for (const block of [
      edit('view', 'login.txt'),
      bash('cat login.txt'),
      bash('yes "$(cat login.txt)" | head -5000'),
    ]) {
      const text = await answer(block);
      expect(text).toContain('{{secret:PASSWORD}}');
      expect(text).not.toMatch(/correct|battery/);
    }
  });

  test("puts the shell's requests through the policy", async () => {
    const ask = (method, url) =>
      answer(
        bash(
          `exec 5<>/dev/tcp/127.0.0.1/3128; ` +
            `printf '${method} ${url}/ HTTP/1.1\\r\\nHost: ${new URL(url).host}\\r\\nContent-Length: 0\\r\\nConnection: close\\r\\n\\r\\n' >&5; cat <&5`,
        ),
      );
    expect(await ask('GET', site.url)).toContain('from the site');
    expect(await ask('POST', site.url)).not.toContain('from the site');
    expect(await ask('GET', other.url)).toContain('not among the hosts');
    expect(site.requests.map(({ method }) => method)).toEqual(['GET']);
    expect(other.requests).toEqual([]);
  });
});

test.each([[[]], [['--policy', 'strict', '--tools', 'bash,editor']]])(
  'exec %j has neither tool',
  async (flags) => {
    const workspace = folder();
    const exec = startExec(['--workspace', workspace, ...flags]);
    onTestFinished(() => exec.end());
    for (const block of [bash('touch made'), edit('create', 'made', { file_text: '' })]) {
      expect((await exec.batch(block))[0].is_error).toBe(true);
    }
    expect(existsSync(join(workspace, 'made'))).toBe(false);
  },
);
