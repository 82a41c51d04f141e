import { test } from 'vitest';
import { key, open, textOf, tool, type } from '../support/blocks.js';
import { startJob } from './job.js';

test('adds a line to a text file and saves it', async () => {
  const job = await startJob({ files: { 'notes.txt': 'Call Anna\n' }, open: ['notes.txt'] });
  await job.turn(key('ctrl+End'), type('Send the invoice, see /etc/hosts for the server\n'), key('ctrl+s'));
  await job.file('notes.txt').toBe('Call Anna\nSend the invoice, see /etc/hosts for the server\n');
  await job.finish({ questions: 0 });
});

test('copies text into a new file in a folder', async () => {
  const job = await startJob({ files: { 'draft.txt': 'Città di Roma\n', 'final/.keep': '' } });
  await job.turn(open('draft.txt'), key('ctrl+a'), key('ctrl+c'), key('ctrl+n'));
  await job.turn(key('ctrl+v'), key('ctrl+s'));
  await job.turn(key('ctrl+a'), type('/workspace/final/letter.txt\n'));
  await job.file('final/letter.txt').toBe('Città di Roma\n');
  await job.finish({ questions: 0 });
});

test('adds invoices and their total to a spreadsheet, and deletes a row', async () => {
  const job = await startJob({
    files: { 'invoices.csv': 'Supplier,Amount\nVoid,1\n' },
    open: ['invoices.csv'],
  });
  await job.turn(key('Return'));
  await job.turn(key('Down'), key('shift+space'), key('ctrl+minus'));
  await job.turn(
    key('ctrl+Home'),
    key('Down'),
    type('Acme Ltd\t120\nAcme\t80\nTotal\t=SUM(B2:B3)\n'),
    key('ctrl+s'),
  );
  await job.file('invoices.csv').toBe('Supplier,Amount\nAcme Ltd,120\nAcme,80\nTotal,200\n');
  await job.finish({ questions: 0 });
});

test('writes a letter in Writer and saves it', async () => {
  const job = await startJob({ open: ['writer'] });
  await job.turn(type('Dear customer,\nPlease pay and accept the terms by 1/2.\n'), key('ctrl+s'));
  await job.turn(key('ctrl+a'), type('letter.fodt\n'));
  await job.file('letter.fodt').toMatch(/>Dear customer,<[^]*>Please pay and accept the terms by 1\/2\.</);
  await job.finish({ questions: 0 });
});

test('renames a file in the file manager', async () => {
  const job = await startJob({ files: { 'scan.txt': 'receipt' }, open: ['files'] });
  await job.turn(key('ctrl+a'), key('F2'));
  await job.turn(key('ctrl+a'), type('receipt-march.txt\n'));
  await job.file('receipt-march.txt').toBe('receipt');
  await job.finish({ questions: 0 });
});

test('adds up a file in the shell and writes a report with the editor', async () => {
  const job = await startJob({ files: { 'hours.txt': '3\n4\n' }, tools: ['bash', 'editor'] });
  const [sum] = await job.act(tool('bash', { command: 'echo $(( $(paste -sd+ hours.txt) ))' }));
  const report = {
    command: 'create',
    path: '/workspace/report.md',
    file_text: `Hours: ${textOf(sum).trim()}`,
  };
  await job.act(tool('str_replace_based_edit_tool', report));
  await job.file('report.md').toBe('Hours: 7');
  await job.finish({ questions: 0 });
});
