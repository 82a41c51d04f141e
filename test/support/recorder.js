import { expect } from 'vitest';
import { serve } from './pages.js';

// The page answers each `read` from its own state, so a test sees exactly what the browser delivered.
const SCRIPT = `
const events = [];
for (const type of ['mousedown', 'mouseup', 'click', 'dblclick', 'auxclick', 'contextmenu', 'wheel', 'keydown', 'keyup', 'drop']) {
  addEventListener(type, (event) => {
    if (type === 'contextmenu' || type === 'wheel' || (type === 'keydown' && event.target === document.body)) event.preventDefault();
    const held = ['ctrl', 'shift', 'alt', 'meta'].filter((name) => event[name + 'Key']);
    const { screenX: x, screenY: y, button, detail: count, key, wheelDeltaX, wheelDeltaY } = event;
    events.push({ type, x, y, button, count, key, held, wheelDeltaX, wheelDeltaY });
  }, { capture: true, passive: false });
}
new EventSource('/questions').onmessage = ({ data }) => fetch('/answer', { method: 'POST', body: JSON.stringify({ value: eval(JSON.parse(data)) }) });
`;

/** A server whose page records its input events, and evaluates expressions for the test. */
export async function recorder() {
  let stream;
  let answer;
  const site = await serve(({ path, body }, response) => {
    if (path === '/questions') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return void stream.write(':\n\n');
    }
    if (path === '/slow') return void setTimeout(() => response.end(), 600);
    if (path === '/answer') answer(JSON.parse(body).value);
    return path === '/'
      ? `<!doctype html><title>Recorder</title><body style="margin:0"><script>${SCRIPT}</script>`
      : '';
  });
  async function read(expression) {
    await expect.poll(() => stream).toBeDefined();
    stream.write(`data: ${JSON.stringify(expression)}\n\n`);
    return new Promise((resolve) => (answer = resolve));
  }
  return {
    ...site,
    read,
    /** The desktop options that open the page and let it answer. */
    options: { open: [site.url], allowSend: [site.host] },
    /** Replaces the page's content, runs `script`, and forgets the events so far. */
    show: (html, script = '') =>
      read(`document.body.innerHTML = ${JSON.stringify(html)}; events.length = 0; { ${script} }; 0`),
    events: (...types) => read(`events.filter((event) => ${JSON.stringify(types)}.includes(event.type))`),
    /** The middle of an element, in the screen's pixels. */
    middle: (id) =>
      read(
        `(({ x, y, width, height }) => [screenX + x + width / 2, screenY + outerHeight - innerHeight + y + height / 2].map(Math.round))(${id}.getBoundingClientRect())`,
      ),
  };
}
