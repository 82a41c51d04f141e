import { execFileSync, spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { click, imageOf, key, member, open, type } from '../support/blocks.js';
import { folder } from '../support/files.js';
import { serve } from '../support/pages.js';
import { pdfOf } from '../support/pdf.js';
import { startJob } from './job.js';

const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' });
const filesIn = (workspace) => readdirSync(workspace, { recursive: true }).sort();

test('copies the figures of five PDF invoices into a sheet, and saves it as XLSX', async () => {
  const totals = [58.52, 1250, 903.1, 77.77, 527.92];
  const files = Object.fromEntries(
    totals.map((total, index) => [`invoice-${index}.pdf`, pdfOf([`Total: ${total}`])]),
  );
  const job = await startJob({ files });
  const pages = new Set();
  for (const name of Object.keys(files)) {
    const [, zoom] = await job.turn(open(name), member('zoom', { region: [240, 100, 1000, 300] }));
    pages.add(imageOf(zoom).toString('base64'));
  }
  // Each picture shows its own page, so none was taken before the page had been drawn.
  expect(pages.size).toBe(5);

  await job.turn(open('calc'), type(`Total\n${totals.join('\n')}\n=SUM(A2:A6)\n`));
  await job.turn(key('ctrl+s'), key('ctrl+a'), type('totals.xlsx\n'));
  const sheet = output('unzip', '-p', join(job.workspace, 'totals.xlsx'), 'xl/worksheets/sheet1.xml');
  expect([...sheet.matchAll(/<v>(.*?)<\/v>/g)].slice(1).map(([, value]) => Number(value))).toEqual([
    ...totals,
    2817.31,
  ]);
  expect(filesIn(job.workspace)).toEqual([...Object.keys(files), 'totals.xlsx']);
  await job.finish({ questions: 0 });
});

test('writes a formatted letter in Writer, and exports a PDF', async () => {
  const job = await startJob({ open: ['writer'] });
  await job.turn(
    key('ctrl+1'),
    type('Payment reminder\nDear customer,\nInvoice '),
    key('ctrl+b'),
    type('2041'),
    key('ctrl+b'),
    type(' is overdue.'),
  );
  // The toolbar's "Export Directly as PDF".
  await job.turn(click(161, 71));
  await job.turn(key('ctrl+a'), type('letter.pdf\n'));
  const letter = output(
    'pdftohtml',
    '-stdout',
    '-noframes',
    '-i',
    join(job.workspace, 'letter.pdf'),
  ).replaceAll('&#160;', ' ');
  expect(letter).toMatch(/<b>Payment reminder.*<\/b>.*Dear customer,.*Invoice <b>2041<\/b> is overdue\./s);
  await job.finish({ questions: 0 });
});

test('sorts files into a new folder in the file manager, and renames one', async () => {
  const job = await startJob({ files: { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' }, open: ['files'] });
  const row = (index) => [230, 134 + 28 * index];
  await job.turn(key('ctrl+shift+n'), type('paid\n'));
  await job.turn(click(...row(3)), key('F2'), key('ctrl+a'), type('d, Zürich.txt\n'));
  await job.turn(
    click(...row(1)),
    member('left_click', { coordinate: row(2), text: 'shift' }),
    key('ctrl+x'),
  );
  await job.turn(member('double_click', { coordinate: row(0) }), key('ctrl+v'));
  await expect
    .poll(() => filesIn(job.workspace))
    .toEqual(['d, Zürich.txt', 'paid', 'paid/a.txt', 'paid/b.txt']);
  await job.finish({ questions: 0 });
});

/** Django's administration site on loopback, with one user. */
async function django(password) {
  const cwd = folder();
  const env = { DJANGO_SUPERUSER_PASSWORD: password, LANG: 'C.UTF-8' };
  const python = (...args) => execFileSync('/usr/bin/python3', args, { cwd, env, encoding: 'utf8' });
  python('-m', 'django', 'startproject', 'office', '.');
  python('manage.py', 'migrate');
  python('manage.py', 'createsuperuser', '--noinput', '--username', 'clerk', '--email', 'clerk@example.com');
  const { host, url, close } = await serve(() => '');
  await close();
  const server = spawn('/usr/bin/python3', ['manage.py', 'runserver', '--noreload', host], {
    cwd,
    env,
    stdio: 'ignore',
  });
  onTestFinished(() => server.kill());
  await expect.poll(async () => (await fetch(url)).ok).toBe(true);
  const groups = () =>
    python(
      '-c',
      "import sqlite3; print(*sqlite3.connect('db.sqlite3').execute('select name from auth_group'))",
    );
  return { host, url, groups };
}

test("logs in to Django's administration site, and creates a record with one question", async () => {
  const password = 'horse-battery-9';
  const site = await django(password);
  const options = { open: [`${site.url}/admin/`], allow: [site.host], secrets: [`PASSWORD@${site.host}`] };
  const job = await startJob(options, { secretValues: { PASSWORD: password } });
  await job.turn(type('clerk\t{{secret:PASSWORD}}\n'));
  await job.turn(open(`${site.url}/admin/auth/group/add/`));
  await job.turn(type('Accounts payable — Zürich\n'));
  await expect.poll(site.groups).toBe("('Accounts payable — Zürich',)\n");
  expect(JSON.stringify(job.entries())).not.toContain(password);
  await job.finish({ questions: 1 });
});
