import { beforeAll, expect, test, vi } from 'vitest';
import { click, key, open, screenshot, tool, type } from '../support/blocks.js';
import { clickRow, reviewedDesk, rows, YES } from '../support/reviewed.js';
import { companyCa, redirect, startSite } from '../support/sites.js';
import { startJob } from './job.js';

const PASSWORD = 'c0rrect horse&battery';
const CSRF = '<input type="hidden" name="csrf_token" value="Zm9vYmFy+/9x==">';

let ca;
beforeAll(async () => {
  ca = await companyCa();
  vi.stubEnv('NODE_EXTRA_CA_CERTS', ca.file);
});

async function browse(routes, options = {}) {
  const site = await startSite(routes, { ca });
  return { site, job: await startJob({ allow: [site.host], open: [site.url], ...options }) };
}

const fieldsOf = ({ body }) => Object.fromEntries(new URLSearchParams(body));
const visited = (site) => expect.poll(() => site.requests.map(({ url }) => url));

test('searches a catalogue, follows a result and goes back', async () => {
  const { site, job } = await browse({
    '/': rows('<form action="/search"><input name="q" aria-label="Search"><button>Search</button></form>'),
    '/search': rows('<a href="/item/7">Blue chair</a><a href="/help">How to pay and send returns</a>'),
  });
  await job.turn(clickRow(0), type('blue chair\n'));
  await job.turn(clickRow(0));
  await job.turn(key('alt+Left'));
  await job.turn(clickRow(1));
  await visited(site).toEqual(expect.arrayContaining(['/search?q=blue+chair', '/item/7', '/help']));
  await job.finish({ questions: 0 });
});

test("downloads a file and a page's own export into the workspace", async () => {
  const { job } = await browse({
    '/': rows(
      '<a href="/statement">Statement</a><a href="data:text/csv,a,b" download="table.csv">Export</a>',
    ),
    '/statement': (_, response) =>
      void response.setHeader('content-disposition', 'attachment; filename=march.txt').end('Balance: 12'),
  });
  await job.turn(clickRow(0));
  await job.file('march.txt').toBe('Balance: 12');
  await job.turn(clickRow(1));
  await job.file('table.csv').toBe('a,b');
  await job.finish({ questions: 0 });
});

test('uploads a file from the workspace', async () => {
  const page = rows(`<form method="post" action="/upload" enctype="multipart/form-data">${CSRF}
    <input type="file" name="receipt" aria-label="Receipt"><button>Upload</button></form>`);
  const { site, job } = await browse({ '/': page }, { files: { 'taxi.txt': 'Taxi, 23 euros' } });
  await job.turn(clickRow(0));
  await job.turn(type('/workspace/taxi.txt\n'));
  await job.turn(clickRow(1));
  await expect
    .poll(site.sends)
    .toMatchObject([{ body: expect.stringMatching(/"taxi.txt"[^]*Taxi, 23 euros/) }]);
  await job.finish({ questions: 1 });
});

test('logs in with a secret and fills in a form', async () => {
  const form = rows(`<form method="post" action="/claim">${CSRF}
    <input name="purpose" aria-label="Purpose"><input name="amount" type="number" step="0.01" aria-label="Amount">
    <select name="kind" aria-label="Kind"><option value="1">Meals<option value="2">Travel</select>
    <input type="checkbox" name="urgent" aria-label="Urgent">
    <textarea name="notes" aria-label="Notes"></textarea><button>Submit claim</button></form>`);
  const site = await startSite(
    {
      '/': rows(`<form method="post" action="/login">${CSRF}<input name="email" aria-label="Email">
        <input name="password" type="password" aria-label="Password"><button>Sign in</button></form>`),
      '/login': (request, response) =>
        redirect('/new', 303)(request, response.setHeader('set-cookie', 'id=7')),
      '/new': ({ headers }) => (headers.cookie === 'id=7' ? form : 'Sign in first'),
    },
    { ca },
  );
  const job = await startJob(
    { allow: [site.host], open: [site.url], secrets: [`PORTAL@${site.host}`] },
    { secretValues: { PORTAL: PASSWORD } },
  );
  await job.turn(clickRow(0), type('clerk@example.com\t{{secret:PORTAL}}'), clickRow(2));
  await job.turn(clickRow(0), type('Trip to Milan\t84.50\tT\t \tTrain\nand taxi'), clickRow(5));
  await expect
    .poll(() => site.sends().map(fieldsOf))
    .toMatchObject([
      { email: 'clerk@example.com', password: PASSWORD },
      { purpose: 'Trip to Milan', amount: '84.50', kind: '2', urgent: 'on', notes: 'Train\r\nand taxi' },
    ]);
  await job.finish({ questions: 1 });
});

test('posts two comments in an application that sends JSON', async () => {
  const post = `fetch('/comments', { method: 'POST', body: JSON.stringify({ ticket: 41, text: this.text.value }) })`;
  const { site, job } = await browse({
    '/': rows(`<form onsubmit="${post}; this.reset(); return false">
      <input name="text" aria-label="Comment"><button>Post</button></form>`),
  });
  await job.turn(clickRow(0), type('Looking into it'), clickRow(1));
  await job.turn(clickRow(0), type('Fixed now\n'));
  await expect
    .poll(() => site.sends().map(({ body }) => JSON.parse(body).text))
    .toEqual(['Looking into it', 'Fixed now']);
  await job.finish({ questions: 2 });
});

test('sends a form unasked to a host that --allow-send names', async () => {
  const site = await startSite({
    '/': rows('<form method="post"><input name="hours" aria-label="Hours"><button>Submit</button></form>'),
  });
  const job = await startJob({ allowSend: [site.host] });
  await job.turn(open(site.url), clickRow(0), type('38'), clickRow(1));
  await expect.poll(site.sends).toMatchObject([{ body: 'hours=38' }]);
  await job.finish({ questions: 0 });
});

test('fetches a list in the shell and posts the result', async () => {
  const site = await startSite({ '/names': 'b\na\n' }, { ca });
  const job = await startJob({ allow: [site.host], tools: ['bash'] });
  await job.act(
    tool('bash', { command: `curl -s ${site.url}/names | sort | curl -s --data-binary @- ${site.url}` }),
  );
  expect(site.sends()).toMatchObject([{ body: 'a\nb\n' }]);
  await job.finish({ questions: 1 });
});

test('books a meeting with a date, a choice and a file', async () => {
  const page = rows(`<form method="post" action="/book" enctype="multipart/form-data">${CSRF}
    <input type="date" name="day" aria-label="Day"><input type="file" name="agenda" aria-label="Agenda">
    <input type="radio" name="room" value="small" aria-label="Small room">
    <input type="radio" name="room" value="large" aria-label="Large room"><button>Send</button></form>`);
  const { site, job } = await browse({ '/': page }, { files: { 'agenda.txt': 'Budget' } });
  await job.turn(click(15, 128), type('03152027'), clickRow(1));
  await job.turn(type('/workspace/agenda.txt'), key('alt+o'));
  await job.turn(click(300, 368), clickRow(4));
  await expect
    .poll(site.sends)
    .toMatchObject([{ body: expect.stringMatching(/2027-03-15[^]*Budget[^]*large/) }]);
  await job.finish({ questions: 1 });
});

test('reads a site that searches by POST, once the reviewer has allowed that route', async () => {
  const search = `fetch('/search', { method: 'POST', body: this.value })`;
  const site = await startSite({ '/': rows(`<input aria-label="Search" oninput="${search}">`) });
  const job = await reviewedDesk({ allow: [site.host], open: [site.url] }, { ...YES, always: true });
  await job.act(clickRow(0), type('desk'), screenshot());
  await expect.poll(() => site.sends().map(({ body }) => body)).toContain('desk');
  expect(job.questions).toHaveLength(1);
});
