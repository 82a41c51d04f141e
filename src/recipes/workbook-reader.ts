// The process that `readWorkbook` starts. It takes the workbook as its input, and the locale as its argument.
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../errors.ts';
import { sheetsIn } from './sheets.ts';
import type { Reading } from './workbook.ts';

const reading: Reading = await sheetsIn(await buffer(process.stdin), process.argv[2] ?? '').then(
  (tables) => ({ tables }),
  (error: unknown) => ({ fault: messageOf(error) }),
);
process.stdout.write(JSON.stringify(reading));
