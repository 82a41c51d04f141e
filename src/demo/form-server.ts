import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

// The button is tall, so that the script's click finds it whatever the height of the browser's own bars.
const FORM = `<!doctype html>
<html lang="en">
<title>Office supplies</title>
<style>
  body { font: 20px sans-serif; width: 480px; margin: 40px auto; color: #1f2933 }
  label, input { display: block; width: 100%; box-sizing: border-box; font: inherit }
  input { margin: 6px 0 20px; padding: 8px }
  button { position: absolute; top: 330px; width: 480px; height: 130px; font: inherit }
</style>
<h1>Office supplies</h1>
<form method="post" action="/requests" autocomplete="off">
  <label>Item <input name="item" autofocus></label>
  <label>Boxes <input name="boxes"></label>
  <button>Send</button>
</form>`;

export interface FormServer {
  host: string;
  /** How many requests have sent it anything. */
  received(): number;
  close(): void;
}

/** A site with one form, on loopback. */
export async function startFormServer(): Promise<FormServer> {
  let received = 0;
  const server = createServer(({ method }, response) => {
    if (method !== 'GET') received++;
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(method === 'GET' ? FORM : '<!doctype html><title>Received</title><h1>Received</h1>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: () => received,
    close: () => server.close().closeAllConnections(),
  };
}
