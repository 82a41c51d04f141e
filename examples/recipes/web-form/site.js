// An order form for the recipe beside this file. `node site.js [PORT]` serves it, and prints each order.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const FORM = `<!doctype html><title>Orders</title><h1>New order</h1>
<form method="post" action="/orders">
  <p><label>Customer <input name="customer" required></label>
  <p><label>Part number <input name="part" required></label>
  <p><label>Note <textarea name="note"></textarea></label>
  <p><button>Save order</button>
</form>`;

let orders = 0;
const server = createServer(async (request, response) => {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  if (request.method !== 'POST') return response.end(FORM);
  console.log(JSON.stringify(Object.fromEntries(new URLSearchParams(await text(request)))));
  response.end(`<!doctype html><title>Orders</title><h1>Order ${++orders} saved</h1>`);
});
server.listen(Number(process.argv[2] ?? 8040), '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${server.address().port}/`),
);
