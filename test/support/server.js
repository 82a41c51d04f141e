import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { startDeskhand } from './cli.js';

/** A client of the HTTP API. `get`, `post` and `delete` give the JSON, and throw unless the status is 200. */
function apiAt(url, token) {
  const request = (method, path, body, { headers, signal } = {}) =>
    fetch(url + path, {
      method,
      signal,
      headers: { authorization: `Bearer ${token}`, ...headers },
      ...(body !== undefined && { body: typeof body === 'string' ? body : JSON.stringify(body) }),
    });
  const json = (method) => async (path, body, options) => {
    const response = await request(method, path, body, options);
    if (response.status !== 200) throw new Error(`${response.status} ${(await response.json()).error}`);
    return response.json();
  };
  return { url, token, request, get: json('GET'), post: json('POST'), delete: json('DELETE') };
}

/** The console that a command announces on this stream. */
export function consoleOn(stderr) {
  return new Promise((resolve, reject) => {
    let printed = '';
    stderr.on('end', () => reject(new Error(`No console was announced: ${printed}`)));
    stderr.on('data', (chunk) => {
      const [, url, token] = /(http:\S+)\/#token=(\S+)\n/.exec((printed += chunk)) ?? [];
      if (url) resolve(apiAt(url, token));
    });
  });
}

/** A running `deskhand serve`. `close` sends it SIGTERM, and gives `{status, stderr}`. */
export async function startServer(args = [], options = {}) {
  const child = startDeskhand(['serve', '--json', '--port', '0', ...args], options);
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[status], stderr]) => ({
    status,
    stderr,
  }));
  const { value } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!value) throw new Error(`serve ended: ${(await ended).stderr}`);
  const { url, token } = JSON.parse(value);
  let closing = false;
  const close = () => {
    if (!closing) closing = child.kill();
    return ended;
  };
  return { ...apiAt(url, token), child, close };
}

/** Every event of a stream that ends, as `{id, data}`. */
export async function eventsOf(response) {
  const frames = (await (await response).text()).split('\n\n');
  return frames.flatMap((frame) => {
    const [, id, data] = /^(?:id: (\d+)\n)?data: (.*)$/s.exec(frame) ?? [];
    return data ? [{ id, data: JSON.parse(data) }] : [];
  });
}
