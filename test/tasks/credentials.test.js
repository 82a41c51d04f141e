import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { liftPasswords } from '../../src/tasks/credentials.ts';
import { resumeTask, runTask } from '../../src/tasks/run.ts';
import { type } from '../support/blocks.js';
import { storedFiles } from '../support/files.js';
import { resultOrClearError, runs } from '../support/fuzz.js';
import { startModel } from '../support/model.js';
import { serve } from '../support/pages.js';

const P = '{{secret:ROBOT_PASSWORD}}';
const wrapped = (body) => `Log in. <robot_credentials>${body}</robot_credentials> Then go on.`;

test.for([
  ['\nusername: ada\npassword: s3 cr:et$& \n', `\nusername: ada\npassword: ${P} \n`, 's3 cr:et$&'],
  ['\r\nUser = ada\r\nPASSWORD = hunter22\r\n', `\r\nUser = ada\r\nPASSWORD = ${P}\r\n`, 'hunter22'],
  ['username: ada, password: hunter22', `username: ada, password: ${P}`, 'hunter22'],
  ['password: hunter22, username: ada', `password: ${P}, username: ada`, 'hunter22'],
  [
    '<username>ada</username><password>a<b>c</password>',
    `<username>ada</username><password>${P}</password>`,
    'a<b>c',
  ],
  ['{"user": "ada", "password": "hunter 22"}', `{"user": "ada", "password": "${P}"}`, 'hunter 22'],
  ['db_password: it\'s "x"', `db_password: ${P}`, 'it\'s "x"'],
  [
    '<db_password kind="x">\n  hunter22\n</db_password>',
    `<db_password kind="x">\n  ${P}\n</db_password>`,
    'hunter22',
  ],
  ['- **Password:** hunter22', `- **Password:** ${P}`, 'hunter22'],
  ['**Password**: `hunter22`', `**Password**: \`${P}\``, 'hunter22'],
  ['password: “hunter 22”', `password: “${P}”`, 'hunter 22'],
  ['password: a\\b&amp;', `password: ${P}`, 'a\\b&amp;'],
  ...[
    "Parola d'ordine: ",
    'Codice di accesso = ',
    'Пароль: ',
    'ПАРОЛЬ от почты — ',
    'Пин-код: ',
    'Kennwort:\t',
    'Benutzerpasswort (neu): ',
    'Mot de passe\u00a0: ',
    '**Mot de passe :** ',
    'mdp\u202f: ',
    'Contraseña: ',
    'contrasen\u0303a: ',
    'Clave de acceso: ',
    'Password for the portal: ',
    '\nPassword\t',
    'password - ',
  ].map((label) => [`${label}hunter 22`, `${label}${P}`, 'hunter 22']),
  ['Пароль: «hunter 22», логин: ада', `Пароль: «${P}», логин: ада`, 'hunter 22'],
  ['Mot de passe : « hunter 22 »', `Mot de passe : « ${P} »`, 'hunter 22'],
  ['Passwort: „hunter 22“.', `Passwort: „${P}“.`, 'hunter 22'],
  ['Passwort: hunter22 / Benutzer: ada', `Passwort: ${P} / Benutzer: ada`, 'hunter22'],
  ['<contraseña>hunter22</contraseña>', `<contraseña>${P}</contraseña>`, 'hunter22'],
  ['{"mot_de_passe": "hunter22"}', `{"mot_de_passe": "${P}"}`, 'hunter22'],
  ['{"dbPassword": "hunter22"}', `{"dbPassword": "${P}"}`, 'hunter22'],
])('lifts the password out of %j', ([body, lifted, value]) => {
  const found = new Map();

  expect(liftPasswords(wrapped(body), found)).toBe(wrapped(lifted));
  expect([...found]).toEqual([['ROBOT_PASSWORD', value]]);
});

test('gives each password a name of its own, and leaves placeholders and other text alone', () => {
  const found = new Map();
  const text = `Type "password: none". ${wrapped('password: first\npin: 12345\npassword: {{secret:MINE}}')}`;

  expect(liftPasswords(text, found)).toBe(
    text.replace('first', P).replace('12345', '{{secret:ROBOT_PASSWORD_2}}'),
  );
});

test.for(['ada / hunter22', 'pin: 12345\nThe password is hunter22.'])(
  'refuses %j, in which it cannot tell the password, without quoting it',
  (body) => {
    expect(() => liftPasswords(wrapped(body), new Map())).toThrow(/^(?!.*hunter22).*"password: …"/);
  },
);

test.for(['{"password": "a\\"b"}', '<password>a&amp;b</password>'])(
  'does not guess what %s stands for',
  (body) => {
    expect(() => liftPasswords(wrapped(body), new Map())).toThrow('two ways');
  },
);

test('any block gives a result or a clear error, and a labelled password never stays', async () => {
  const pieces = [
    '<password>',
    '</password>',
    'pin:',
    'user:',
    '"',
    '**',
    '\n',
    ' '.repeat(1900),
    '$&',
    '<robot_credentials>',
  ];
  const noise = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 4 })), { maxLength: 8 });

  await fc.assert(
    fc.asyncProperty(noise, (parts) =>
      resultOrClearError(() => {
        const text = wrapped(`password: hunter22\n${parts.join('')}`);
        expect(liftPasswords(text, new Map())).not.toContain('hunter22');
      }),
    ),
    runs(500),
  );
});

test('a task’s password reaches its one allowed site, and neither the model nor the disk', async () => {
  const site = await serve(({ method }) =>
    method === 'POST'
      ? '<h1>Welcome</h1>'
      : '<form method=post><input type=password name=p autofocus></form>',
  );
  onTestFinished(() => site.close());
  const model = await startModel([[type(`${P}\n`)], 'Logged in.', 'Still in.']);

  const summary = await runTask(
    {
      task: `${wrapped('password: hunter22x')} (hunter22x is new.)`,
      allowSend: [site.host],
      open: [site.url],
      check: 'echo hunter22x | grep -x hunter2.x',
    },
    { clientOptions: model.clientOptions },
  );

  const resumed = await resumeTask(
    summary.runId,
    { message: wrapped('password: hunter22x') },
    { clientOptions: model.clientOptions },
  );

  expect([summary.status, resumed.status, model.rejections]).toEqual(['done', 'done', []]);
  expect(site.requests.map(({ body }) => body)).toContain('p=hunter22x');
  expect(model.requests[0].body.system[0].text).toContain(`<robot_credentials>\n${P} for ${site.host}\n`);
  expect(
    [JSON.stringify(model.requests), ...storedFiles()].filter((text) => text.includes('hunter22x')),
  ).toEqual([]);
});
