import { serve } from '../../test/support/pages.js';

/** Each control is large and at a fixed place, so that a point finds it on either desktop. */
export const POINTS = {
  Customer: [400, 250],
  'Part number': [400, 350],
  Note: [400, 450],
  'Save order': [400, 550],
};

const FORM = `<!doctype html><title>Orders</title>
<style>input,textarea,button{position:fixed;left:100px;width:600px;height:98px;box-sizing:border-box}</style>
<form method="post" action="/orders">
<input name="customer" aria-label="Customer" style="top:70px"><input name="part" aria-label="Part number" style="top:170px">
<textarea name="note" aria-label="Note" style="top:270px"></textarea><button style="top:370px">Save order</button></form>`;

export const rowOf = (index) => ({
  customer: `Customer ${index} Ltd`,
  part: String(index).padStart(6, '0'),
  note: 'Leave at the gate',
});

/** The form of the web-form example. Each order must be exactly the next row. */
export async function serveOrders() {
  const times = [];
  const site = await serve(({ method, body }) => {
    if (method !== 'POST') return FORM;
    if (body !== String(new URLSearchParams(rowOf(times.length))))
      throw new Error(`Order ${times.length} is wrong: ${body}`);
    times.push(performance.now());
    return `<!doctype html><title>Orders</title><h1>Order ${times.length} saved</h1>`;
  });
  /** The milliseconds from each order to the next: one whole row, with its way back to the form. */
  return {
    ...site,
    count: () => times.length,
    gaps: () => times.slice(1).map((time, index) => time - times[index]),
  };
}
