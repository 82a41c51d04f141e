// Drives a desktop with no model. Node 20 needs this compiled, for `await using`.
import { writeFile } from 'node:fs/promises';
import { startDesktop } from 'deskhand';

await using desktop = await startDesktop({ workspace: process.argv[2], open: ['notes.txt'] });

await desktop.act('key', { text: 'ctrl+End' });
await desktop.act('type', { text: 'Checked\n' });
await desktop.act('key', { text: 'ctrl+s' });

for (const block of await desktop.act('screenshot')) {
  if (block.type === 'image') await writeFile('screen.png', block.source.data, 'base64');
}
console.log(`deskhand runs show ${desktop.runId}`);
