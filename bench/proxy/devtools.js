import { EventEmitter, once } from 'node:events';

/** Speaks Chromium's DevTools protocol over the two pipes of `--remote-debugging-pipe`. */
export function devtools(input, output) {
  const events = new EventEmitter();
  let [rest, count] = ['', 0];
  output.setEncoding('utf8').on('data', (data) => {
    const messages = (rest + data).split('\0');
    rest = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text)))
      events.emit(String(message.id ?? message.method), message);
  });
  const next = async (name) => (await once(events, name, { signal: AbortSignal.timeout(60_000) }))[0];
  async function call(method, params, sessionId) {
    input.write(`${JSON.stringify({ id: ++count, method, params, sessionId })}\0`);
    const { result, error } = await next(String(count));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  return { call, next };
}
