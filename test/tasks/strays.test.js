import { afterAll, expect, test } from 'vitest';
import { statedPasswords } from '../../src/policy/passwords.ts';
import { key, type } from '../support/blocks.js';
import { storedFiles } from '../support/files.js';
import { report, say, think } from '../support/model.js';
import { serve } from '../support/pages.js';
import { blocksIn, mark, sharedDesktop } from '../support/tasks.js';

const site = await serve(
  () => '<form method=post><input type=password autofocus><input type=password></form>',
);
afterAll(() => site.close());
const desk = sharedDesktop({ allow: [site.host], open: [site.url], size: { width: 800, height: 600 } });

test.for([
  ['Log in as ann with the password hunter22.', ['hunter22']],
  ['The password for the portal is "hunter22".', ['hunter22']],
  ['user: ann\npassword: swordfish\n', ['swordfish']],
  ['La password è «correct horse».', ['correct horse']],
  ['Войди, пароль — qwerty12, и скачай счёт', ['qwerty12']],
  ['Das Kennwort lautet Geheim7!', ['Geheim7!']],
  ['PIN: 4821', ['4821']],
  ['Click the password field, then open the password reset page of 2027.', []],
  ['The password field is at (640, 300). Pin 2027 to the top.', []],
  ['The boarding pass is AB1234, and the password list is logins2.xlsx.', []],
  ['The password is in notes2.txt, or is {{secret:P1}}.', []],
])('takes %j to state %j', ([text, passwords]) => {
  expect([...new Set(statedPasswords(text))]).toEqual(passwords);
});

test.for(['claude-opus-5-6', 'claude-sonnet-4-6'])(
  'with %s, a password that is written out is neither stored nor shown, and the run resumes',
  async (model) => {
    const password = `swordfish${model.length}x`.replace(/\d/g, (digit) => 'abcdefghij'[digit]);
    const events = [];
    const { summary } = await desk.run(
      [
        [think('A form.'), mark('before')],
        [think(`The password, ${password}, goes here.`), type(password), key('Tab'), type(password)],
        [think('Refused.'), report('failed', `${password} was refused.`)],
        [think(`So much for ${password}.`), say(`I could not use ${password}.`)],
      ],
      { model, controls: { onEvent: (event) => events.push(event) } },
    );
    const resumed = await desk.resume(summary.runId, ['Done.']);

    const spoken = events.flatMap((event) => (event.type === 'delta' ? [event.text] : [])).join('');
    expect(spoken).toContain('I could not use {{masked:password}}.');
    const everything = [spoken, JSON.stringify([summary, events, resumed.bodies]), ...storedFiles()];
    expect(everything.filter((text) => text.includes(password))).toEqual([]);
    expect([resumed.summary.status, resumed.model.rejections]).toEqual(['done', []]);
    expect(blocksIn(resumed.bodies[0]).find(({ name }) => name === 'mark').input.name).toBe('before');
  },
);

test('a password in the task’s own words reaches the model, and not the disk', async () => {
  const { bodies, entries } = await desk.run(['I may not type hunter22.'], {
    task: 'Log in with the password hunter22.',
  });

  expect(JSON.stringify(bodies[0])).toContain('the password hunter22.');
  expect(entries[0].task).toBe('Log in with the password {{masked:password}}.');
  expect(storedFiles().filter((text) => text.includes('hunter22'))).toEqual([]);
});

test('a password that the model was asked to find is in its answer', async () => {
  const answer = 'The Wi-Fi password is guest2027.';
  expect((await desk.run([answer], { task: 'What is the Wi-Fi password?' })).summary.text).toBe(answer);
});

test('a run resumes from a summary that held a password', async () => {
  // The scripted summary begins with these words.
  const { summary } = await desk.run([
    [type('scripted summary')],
    [mark('a', 400_000)],
    [mark('b')],
    'Done.',
  ]);
  const resumed = await desk.resume(summary.runId, ['Done.']);

  expect([resumed.summary.status, resumed.model.rejections]).toEqual(['done', []]);
  expect(resumed.bodies[0].messages[0].content[0].text).toContain('<summary>\nA {{masked:password}} of');
});
