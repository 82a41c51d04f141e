import { chownSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { screenshot, type } from '../support/blocks.js';
import { startExec } from '../support/cli.js';
import { startDesk } from '../support/desk.js';
import { startSite } from '../support/sites.js';

/** `/login` sets a session cookie, a lasting one and a stored token, and asks to stay. Any page reports the token. */
async function startPortal() {
  const report = `<script>fetch('/seen?' + localStorage.token)</script>`;
  const site = await startSite({
    '/login'(_, response) {
      response.setHeader('set-cookie', ['session=1; HttpOnly', 'device=2; Max-Age=86400']);
      const script = `localStorage.token = 3; onbeforeunload = (event) => event.preventDefault()`;
      return `<input autofocus aria-label="Note"><script>${script}</script>${report}`;
    },
    '/home': report,
  });
  /** Opens a page on a new desktop, and returns the logins that the site saw. */
  async function visit(path, options) {
    site.requests.length = 0;
    const desk = await startDesk({ allow: [site.host], open: [site.url + path], ...options });
    try {
      const seen = () => site.requests.find(({ url }) => url.startsWith('/seen'));
      await expect.poll(seen).toBeDefined();
      // A page may ask to stay only once it has had input.
      await desk.act(type('x'), screenshot());
      const pages = site.requests.filter(({ url }) => !/seen|favicon/.test(url)).map(({ url }) => url);
      expect([pages, readdirSync(desk.workspace)]).toEqual([[path], []]);
      return `${seen().headers.cookie} ${seen().url}`;
    } finally {
      await desk.close();
    }
  }
  return visit;
}

const LOGGED_IN = 'session=1; device=2 /seen?3';

test('keeps cookies and stored tokens for the next run with that profile, and for no other', async () => {
  const visit = await startPortal();
  await visit('/login', { profile: 'work' });
  expect(await visit('/home', { profile: 'work' })).toBe(LOGGED_IN);
  expect(await visit('/home', { profile: 'other' })).toBe('undefined /seen?undefined');

  const root = join(process.env.DESKHAND_HOME, 'profiles/work');
  const paths = ['.', ...readdirSync(root, { recursive: true })];
  expect(paths.filter((path) => statSync(join(root, path)).mode & 0o077)).toEqual([]);
  expect(paths.filter((path) => /History|Sessions|Cache/.test(path))).toEqual([]);
});

test('lets one run at a time use a profile, and survives a run that is killed', async () => {
  const visit = await startPortal();
  await visit('/login', { profile: 'shared' });
  const first = startExec(['--profile', 'shared']);
  onTestFinished(() => void first.child.kill());
  await first.batch(screenshot());
  await expect(startDesk({ profile: 'shared' })).rejects.toThrow('"shared" is in use by another run');
  first.child.kill('SIGKILL');
  await first.ended;
  expect(await visit('/home', { profile: 'shared' })).toBe(LOGGED_IN);
});

test.runIf(process.getuid() === 0)("serves a workspace of another user's, under root", async () => {
  const workspace = mkdtempSync('/tmp/deskhand-test-');
  onTestFinished(() => rmSync(workspace, { recursive: true }));
  chownSync(workspace, 65534, 65534);
  const visit = await startPortal();
  await visit('/login', { profile: 'lent' });
  expect(await visit('/home', { profile: 'lent', workspace })).toBe(LOGGED_IN);
});

test.for(['../keys', 'a/b', '.', ''])('refuses "%s" as a name', async (profile) => {
  await expect(startDesk({ profile })).rejects.toThrow("is not a profile's name");
});
