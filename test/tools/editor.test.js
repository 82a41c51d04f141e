import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ActionError } from '../../src/errors.ts';
import { replaceOnce } from '../../src/tools/editor-text.ts';
import { createEditor } from '../../src/tools/editor.ts';
import { createShell } from '../../src/tools/shell.ts';
import { folder } from '../support/files.js';

const { signal } = new AbortController();

function start(files) {
  const workspace = folder(files);
  const editor = createEditor(workspace);
  return {
    workspace,
    at: (path) => join(workspace, path),
    read: (path) => readFileSync(join(workspace, path), 'utf8'),
    view: (path, range) => editor.perform({ kind: 'view_file', path, range }, signal),
    create: (path, text) => editor.perform({ kind: 'create_file', path, text }, signal),
    replace: (path, old, text) => editor.perform({ kind: 'replace_text', path, old, new: text }, signal),
    insert: (path, line, text) => editor.perform({ kind: 'insert_text', path, line, text }, signal),
  };
}

describe('str_replace', () => {
  test.each([
    ['tabs', 'all:\n\tcc a.c\n\tcc b.c\n', 'a.c', 'x.c', 'all:\n\tcc x.c\n\tcc b.c\n'],
    ['CRLF and a BOM', '\ufeffa\r\nb\r\nc\r\n', 'a\nb', 'x\ny\nz', '\ufeffx\r\ny\r\nz\r\nc\r\n'],
    ['mixed line ends', 'a\r\nb\nc\r\nd', 'c\nd', 'e', 'a\r\nb\ne'],
    ['line ends that are named', 'a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
    ['dollar signs', 'price', 'price', '$& $1 $$', '$& $1 $$'],
    ['nothing left', 'all', 'all', '', ''],
  ])('changes only the match: %s', async (_name, before, old, text, after) => {
    const editor = start({ file: before });
    await editor.replace('/workspace/file', old, text);
    expect(editor.read('file')).toBe(after);
    expect(readdirSync(editor.workspace)).toEqual(['file']);
  });

  test('keeps every other character, whatever the line ends', () => {
    const around = fc.string({ unit: fc.constantFrom('a', '\n', '\r\n', '\t', '👍') });
    fc.assert(
      fc.property(around, around, fc.constantFrom('\n', '\r\n'), (before, after, end) => {
        expect(replaceOnce(`${before}X${end}Y${after}`, 'X\nY', '1\n2').text).toBe(
          `${before}1${end}2${after}`,
        );
      }),
    );
  });

  test.each([
    ['one', /2 times, at lines 1, 3/],
    ['aa', /2 times, at line 4/],
    ['three', /is not in it/],
    ['', /is empty/],
  ])('refuses %j and leaves the file', async (old, message) => {
    const editor = start({ file: 'one\ntwo\none\naaa\n' });
    await expect(editor.replace('file', old, 'x')).rejects.toThrow(message);
    expect(editor.read('file')).toBe('one\ntwo\none\naaa\n');
  });

  test('shows the lines around the change', async () => {
    const editor = start({ file: 'a\nb\nc\nd\ne\nf\ng\nh\ni\n' });
    expect(await editor.replace('file', 'e', 'E')).toMatch(/reads:\n +2\tb\n.* 5\tE\n.* 8\th$/s);
  });

  test('keeps an access control list and extended attributes', async () => {
    const editor = start({ 'plan.txt': 'old\n' });
    const [set, get] = { x64: [188, 191], arm64: [5, 8] }[process.arch];
    const perl = (script, ...words) =>
      execFileSync('perl', ['-e', script, editor.at('plan.txt'), ...words], { encoding: 'utf8' });
    // The owner and user 1234 may read and write. The file's group and all others may do nothing.
    const list =
      '02000000 01000600ffffffff 02000600d2040000 04000000ffffffff 10000600ffffffff 20000000ffffffff';
    const attributes = { 'system.posix_acl_access': list.replaceAll(' ', ''), 'user.xdg.tags': '6f6b' };
    for (const entry of Object.entries(attributes))
      perl(`$v = pack 'H*', pop; syscall(${set}, @ARGV, $v, length $v, 0) and die $!`, ...entry);

    await editor.replace('plan.txt', 'old', 'new');
    const read = `$v = ' ' x 99; $n = syscall(${get}, @ARGV, $v, 99); print unpack 'H*', substr $v, 0, $n`;
    for (const [name, value] of Object.entries(attributes)) expect(perl(read, name)).toBe(value);
    expect(editor.read('plan.txt')).toBe('new\n');
  });

  test('keeps the mode of a script', async () => {
    const editor = start({ 'run.sh': 'echo a\n' });
    chmodSync(editor.at('run.sh'), 0o751);
    await editor.replace('run.sh', 'echo a', 'echo b');
    expect(statSync(editor.at('run.sh')).mode & 0o7777).toBe(0o751);
  });

  test('refuses files that are not UTF-8, read-only or too large', async () => {
    const latin = Buffer.from('città a', 'latin1');
    const editor = start({ latin, locked: 'a', large: 'b'.repeat(2 ** 24) + 'a' });
    chmodSync(editor.at('locked'), 0o444);
    await expect(editor.replace('latin', ' a', ' b')).rejects.toThrow(/not UTF-8/);
    await expect(editor.replace('locked', 'a', 'b')).rejects.toThrow(/read-only/);
    await expect(editor.replace('large', 'a', 'b')).rejects.toThrow(/16 MiB/);
    expect(readFileSync(editor.at('latin'))).toEqual(latin);
    expect(editor.read('locked')).toBe('a');
  });
});

describe('insert', () => {
  test.each([
    ['a\nb\n', 0, 'x', 'x\na\nb\n'],
    ['a\nb\n', 1, 'x\n', 'a\nx\nb\n'],
    ['a\nb\n', 2, 'x', 'a\nb\nx\n'],
    ['a\nb', 2, 'x', 'a\nb\nx'],
    ['a\nb', 2, 'x\n', 'a\nb\nx\n'],
    ['\ufeffa\r\n', 0, 'x\ny', '\ufeffx\r\ny\r\na\r\n'],
    ['a\r\nb', 2, 'x', 'a\r\nb\r\nx'],
    ['', 0, 'x', 'x\n'],
  ])('in %j after line %i adds whole lines', async (before, line, text, after) => {
    const editor = start({ file: before });
    await editor.insert('file', line, text);
    expect(editor.read('file')).toBe(after);
  });

  test('past the end says which lines there are', async () => {
    await expect(start({ file: 'a\nb\n' }).insert('file', 3, 'x')).rejects.toThrow(/from 0 to 2/);
  });
});

describe('create', () => {
  test('makes the folders on the way, and says when it replaces a file', async () => {
    const editor = start();
    expect(await editor.create('a/b/c.txt', 'one')).toBe('Created /workspace/a/b/c.txt.');
    expect(await editor.create('a/b/c.txt', 'two\r\n')).toBe('Replaced /workspace/a/b/c.txt.');
    expect(editor.read('a/b/c.txt')).toBe('two\r\n');
    await expect(editor.create('~/c.txt', 'x')).rejects.toThrow(/not expanded/);
    await expect(editor.create('a/b', 'x')).rejects.toThrow(/it is a folder/);
  });

  test.runIf(process.geteuid() === 0)("under root gives new files to the workspace's owner", async () => {
    const editor = start();
    chownSync(editor.workspace, 1234, 1234);
    await editor.create('a/b.txt', 'x');
    expect(['a', 'a/b.txt'].map((path) => statSync(editor.at(path)).uid)).toEqual([1234, 1234]);
  });
});

describe('view', () => {
  test('numbers the lines of a file or a range', async () => {
    const editor = start({ file: '\ufeffa\r\n\tb\r\nc', empty: '' });
    expect(await editor.view('file')).toBe('     1\ta\n     2\t\tb\n     3\tc');
    expect(await editor.view('file', [2, 2])).toBe('     2\t\tb');
    expect(await editor.view('file', [3, 99])).toBe('     3\tc');
    expect(await editor.view('empty')).toBe('[The file is empty.]');
    await expect(editor.view('file', [4, -1])).rejects.toThrow(/ends at line 3/);
    await expect(editor.view('file', [2, 1])).rejects.toThrow(/view_range/);
  });

  test('lists two levels of a folder, and follows no link', async () => {
    const editor = start({ 'a/b/c/d': '', 'e.txt': '', '.hidden': '' });
    symlinkSync(folder({ private: '' }), editor.at('link'));
    expect(await editor.view('/workspace')).toBe(
      '/workspace/a/\n/workspace/a/b/\n/workspace/e.txt\n/workspace/link@',
    );
  });

  test('shows a bounded part of a huge file, and any part on request', async () => {
    const rows = Array.from({ length: 500_000 }, (_, index) => `row ${index + 1}`).join('\n');
    const editor = start({ rows, line: `${'x'.repeat(5_000_000)}\nnext` });
    const [, shown, next] = /\trow (\d+)\n\[The file goes on.* line (\d+)/.exec(await editor.view('rows'));
    expect(Number(next)).toBe(Number(shown) + 1);
    expect(await editor.view('rows', [500_000, -1])).toBe('500000\trow 500000');
    expect(await editor.view('line')).toMatch(/^ +1\tx{15000,16000}\n\[The rest of line 1 was cut/);
    expect(await editor.view('line', [2, 2])).toBe('     2\tnext');
  });

  test("refuses a binary or missing file, without naming the host's paths", async () => {
    const editor = start({ 'a.png': Buffer.from([0x89, 0x50, 0, 0]) });
    await expect(editor.view('a.png')).rejects.toThrow(/binary/);
    await expect(editor.view('no/such')).rejects.toEqual(
      new ActionError('Cannot view no/such: it does not exist.'),
    );
  });
});

describe('the workspace', () => {
  test('cannot be left by a path or a link', async () => {
    const outside = folder({ private: 'private' });
    const editor = start();
    symlinkSync(outside, editor.at('folder'));
    symlinkSync(join(outside, 'private'), editor.at('file'));
    for (const path of [
      join(outside, 'private'),
      `../..${outside}/private`,
      'folder/private',
      'file',
      'folder/new',
    ]) {
      await expect(editor.view(path)).rejects.toThrow(/outside the workspace/);
      await expect(editor.create(path, 'x')).rejects.toThrow(/outside the workspace/);
      await expect(editor.replace(path, 'private', 'x')).rejects.toThrow(/outside the workspace/);
    }
    expect(readdirSync(outside)).toEqual(['private']);
    expect(readFileSync(join(outside, 'private'), 'utf8')).toBe('private');
  });

  test('may hold links to its own files, which stay links', async () => {
    const editor = start({ 'real/file': 'a' });
    symlinkSync('/workspace/real/file', editor.at('link'));
    await editor.replace('link', 'a', 'b');
    expect(editor.read('real/file')).toBe('b');
    expect(lstatSync(editor.at('link')).isSymbolicLink()).toBe(true);
  });

  test('holds while the shell keeps swapping a folder and a file for links', async () => {
    const outside = folder({ file: 'private' });
    const editor = start({ 'dir/file': 'public', file: 'public' });
    symlinkSync(outside, editor.at('dir.link'));
    symlinkSync(join(outside, 'file'), editor.at('file.link'));
    const shell = createShell({ workspace: editor.workspace });
    onTestFinished(() => shell.close());
    const swap = `for (qw(dir file)) { rename $_, "$_.old"; rename "$_.link", $_; rename "$_.old", "$_.link" }`;
    await shell.perform(
      { kind: 'shell', command: `perl -e 'mkdir "started"; while (1) { ${swap} }' &` },
      signal,
    );
    await vi.waitUntil(() => existsSync(editor.at('started')), { timeout: 20_000 });

    const results = [];
    const both = () => ['public', 'outside'].every((word) => results.some((text) => text.includes(word)));
    while (results.length < 900 || !both()) {
      const attempts = [
        editor.view('dir/file'),
        editor.view('file'),
        editor.replace('dir/file', 'private', 'x'),
      ];
      for (const { value, reason } of await Promise.allSettled(attempts))
        results.push(value ?? reason.message);
    }
    expect(results.filter((text) => /private|Edited/.test(text))).toEqual([]);
    expect(readFileSync(join(outside, 'file'), 'utf8')).toBe('private');
  });

  test('may hold a FIFO, which is refused at once', async () => {
    const editor = start();
    execFileSync('mkfifo', [editor.at('pipe')]);
    for (const attempt of [
      () => editor.view('pipe'),
      () => editor.insert('pipe', 0, 'x'),
      () => editor.create('pipe', 'x'),
    ]) {
      await expect(attempt()).rejects.toThrow(/not a regular file/);
    }
    await expect(editor.view('pipe/below')).rejects.toThrow(/not a folder/);
  });
});
