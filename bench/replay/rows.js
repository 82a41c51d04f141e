import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startDeskhand } from '../../test/support/cli.js';

/** Starts `deskhand replay` on these rows. `ended` rejects unless every row is done. */
export function startReplay(recipe, site, rows, ...flags) {
  const data = join(process.env.DESKHAND_HOME, `rows-${new URL(site.url).port}.csv`);
  writeFileSync(data, [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n'));
  const child = startDeskhand(
    ['replay', recipe, '--data', data, '--open', `${site.url}/`, '--allow-send', site.host, ...flags],
    { stdio: ['ignore', 'ignore', 'pipe'] },
  );
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(async ([[status], said]) => {
    await site.close();
    if (status !== 0) throw new Error(`The replay ended with status ${status}:\n${said}`);
  });
  return { pid: child.pid, ended };
}
