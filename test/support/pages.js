import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * A server on loopback that notes every request as {method, path, headers, body}.
 * `handler(request, response)` gets that note, and returns a page's HTML or answers by itself.
 */
export async function serve(handler) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const request = { method, path, headers, body: await text(incoming).catch(() => '') };
    requests.push(request);
    const page = await handler(request, response);
    if (typeof page === 'string') response.setHeader('content-type', 'text/html; charset=utf-8').end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { host, url: `http://${host}`, requests, server, close };
}
