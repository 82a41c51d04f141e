import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { NotFoundError } from '../../journal/read.ts';

const FOLDER = new URL('../../../dist/console/', import.meta.url);
/** No part starts with a dot, so no path leaves the folder. */
const FILE = /^(\/[\w-][\w.-]*)+$/;

/** Sent with every response. The page loads nothing from elsewhere, runs no inline code and cannot be framed. */
export const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; font-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  // Pictures of a person's work stay out of the browser's cache on disk.
  'cache-control': 'no-store',
};

/** A file of the built console. It holds no data, so it needs no token. A path that names none is the page. */
export async function pageFile(path: string): Promise<Response> {
  const name = extname(path) ? path : '/index.html';
  const bytes = FILE.test(name) && (await readFile(new URL(`.${name}`, FOLDER)).catch(() => undefined));
  if (bytes) return new Response(bytes, { headers: { 'content-type': getMimeType(name) ?? 'text/plain' } });
  throw new NotFoundError(
    name === path ? 'There is no such file.' : 'The console is not built. Run "npm run build".',
  );
}
