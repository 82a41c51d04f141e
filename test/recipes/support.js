import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { record } from '../../src/recipes/record.ts';
import { startWorkstation } from '../../src/runtime.ts';
import { click, screenshot, textOf, type } from '../support/blocks.js';
import { folder } from '../support/files.js';
import { serve } from '../support/pages.js';

const NEVER = new AbortController().signal;
export const DONE = { status: 'done', stop: null, text: '' };
export const PARAMS = { name: 'Acme Ltd', code: '00123' };

export const NAME = '<p><label>Name <input name="name"></label>';
export const CODE = '<p><label>Code <input name="code"></label>';
export const SAVE = '<p><button>Save</button>';
export const form = (inner = NAME + CODE + SAVE) => `<form method="post" action="/orders">${inner}</form>`;

/** A site that keeps the forms that it is sent. `site.page` is its form, and `site.answer` may take over a request. */
export async function startSite(page = form()) {
  const site = await serve(async (request, response) => {
    const own = await site.answer?.(request, response);
    if (own !== undefined) return own;
    if (request.method !== 'POST') return `<!doctype html><title>Orders</title>${site.page}`;
    site.orders.push(Object.fromEntries(new URLSearchParams(request.body)));
    return `<!doctype html><title>Orders</title><h1>Order ${site.orders.length} saved</h1>`;
  });
  return Object.assign(site, { page, orders: [] });
}

/** Does a job once through the gate, as a model would, and records it. `job` gets {act, at}. */
export async function recordJob({ desktop, task, params = PARAMS, driver, ...options }, job) {
  const station = await startWorkstation(desktop, driver);
  try {
    const run = await station.begin({ surface: 'exec', task });
    const act = async (...blocks) => {
      const failed = (await run.gate.batch(blocks)).results.find((result) => result.is_error);
      if (failed) throw new Error(textOf(failed));
    };
    await job({ act, at: (role, name) => middleOf(station, role, name) });
    await run.end(DONE);
    const file = join(folder(), 'job.yaml');
    return {
      file,
      runId: run.journal.runId,
      recipe: await record(run.journal.runId, { out: file, params, ...options }),
    };
  } finally {
    await station.close();
  }
}

export async function middleOf({ lookout }, role, name) {
  await lookout.rested(NEVER);
  const { bounds } = (await lookout.controls({ role, name }, NEVER)).find((control) => control.bounds);
  return [bounds.x + (bounds.width >> 1), bounds.y + (bounds.height >> 1)];
}

export const accessTo = (site) => ({ allowSend: [site.host] });

async function fillForm({ act, at }) {
  await act(screenshot(), click(...(await at('entry', 'Name'))), type(PARAMS.name));
  await act(click(...(await at('entry', 'Code'))), type(PARAMS.code));
  await act(click(...(await at('push button', 'Save'))));
}

/** The recipe of the plain form, with the recorded order forgotten. */
export async function recordForm(site) {
  const recorded = await recordJob({ desktop: { open: [`${site.url}/`], ...accessTo(site) } }, fillForm);
  site.orders.length = 0;
  return recorded;
}

export function writeRows(rows, file = join(folder(), 'rows.csv')) {
  const quoted = (cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(',');
  writeFileSync(file, [Object.keys(rows[0]), ...rows.map(Object.values)].map(quoted).join('\n'));
  return file;
}

export const readResults = (file) => parse(readFileSync(file), { bom: true, columns: true });

/** The text of each cell of a flat OpenDocument sheet, with `#` before a number. */
export function cellsOf(file) {
  const rows = readFileSync(file, 'utf8').match(/<table:table-row.*?<\/table:table-row>/gs);
  const entities = { '&apos;': "'", '&quot;': '"', '&amp;': '&' };
  return rows
    .map((row) =>
      [...row.matchAll(/<table:table-cell([^>]*[^/])>(.*?)<\/table:table-cell>/gs)].map(
        ([, attributes, inner]) => {
          const lines = [...inner.matchAll(/<text:p>(.*?)<\/text:p>/gs)].map(([, line]) =>
            line.replace(/&\w+;/g, (name) => entities[name]),
          );
          return (
            (attributes.includes('value-type="string"') && !attributes.includes('formula') ? '' : '#') +
            lines.join('\n')
          );
        },
      ),
    )
    .filter((cells) => cells.length > 0);
}
