import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseChord } from '../../src/actions/keys.ts';
import { decide, decideRequest } from '../../src/policy/decide.ts';
import { EFFECTS } from '../../src/policy/policy.ts';
import { button, click, drag, field, key, load, open, PAGE, policyFile, scroll, type } from './support.js';

const verdict = (policy, action, facts = {}) => {
  const { effect, rule } = decide(policy, action, facts);
  return `${effect} ${rule}`;
};
const request = (policy, method, url) => {
  const { effect, rule } = decideRequest(policy, { method, url, sends: method !== 'GET' });
  return `${effect} ${rule}`;
};
const withRules = (rules, settings, options) =>
  load({ policy: policyFile({ ...settings, rules }), ...options });

const dialog = (path) => ({ application: 'editor', field: { kind: 'path' }, paths: [path] });
const bar = (opens) => ({ application: 'browser', field: { kind: 'address' }, opens });
const TERMINAL = { application: 'xterm', terminal: true };
const FORM = { submits: { role: 'push button', name: 'Send' } };
const SECRET = type('{{secret:PW}}');
const BOUND = { secrets: [{ name: 'PW', host: 'shop.test' }] };
const SHELL = { kind: 'shell', command: 'ls' };

const GUARDED = [
  ['a typed path outside', type('/etc/passwd'), dialog('/etc/passwd'), 'deny files'],
  ['Enter on such a path', key('Return'), dialog('/etc/passwd'), 'deny files'],
  ['Enter on the root', type('/\n'), dialog('/'), 'deny files'],
  ['a folder that only begins like the workspace', open, { paths: ['/workspace2/a'] }, 'deny files'],
  ['a double click on a file outside', click({ count: 2 }), { path: '/usr/share/a' }, 'deny files'],
  ['a file: address', type('x'), bar('FILE:///workspace/%2e%2e/etc/passwd'), 'deny files'],
  ['a path in the address bar', type('x'), bar('/etc/passwd'), 'deny files'],
  ...[
    'javascript:alert(1)',
    ' Java\tScript:1',
    'chrome://settings',
    'view-source:https://shop.test',
    'data:text/html,x',
    'about:flags',
  ].map((address) => [address, type('x'), bar(address), 'deny schemes']),
  ['opening another host', open, { opens: 'https://other.test/?data' }, 'deny hosts'],
  ['a host behind a user name', key('Return'), bar('https://shop.test@other.test/'), 'deny hosts'],
  ['a bare host and port', type('\n'), bar('other.test:8080/a'), 'deny hosts'],
  ['typing in a terminal', type('ls'), TERMINAL, 'deny terminal'],
  ['a key in a terminal', key('Up'), TERMINAL, 'deny terminal'],
  [
    'a held key in a terminal',
    { kind: 'hold_key', chord: parseChord('a'), seconds: 1 },
    TERMINAL,
    'deny terminal',
  ],
  ['a key held on a scroll in a terminal', scroll(parseChord('Return')), TERMINAL, 'deny terminal'],
  ['a middle click in a terminal', click({ button: 'middle' }), TERMINAL, 'deny terminal'],
  [
    "a terminal's Paste item",
    click(),
    { ...TERMINAL, control: { role: 'menu item', name: 'Paste' } },
    'deny terminal',
  ],
  ['a drop on a terminal', drag, { ...TERMINAL, window: 'sh', from: { window: 'notes' } }, 'deny terminal'],
  ['a command field', type('sh'), field('command'), 'deny terminal'],
  ['a typed password', type('hunter2'), field('credential'), 'deny credentials'],
  ...[
    'a',
    'shift+a',
    'KP_1',
    'space',
    'я',
    'Cyrillic_a',
    'altgr+e',
    'ctrl+v',
    'shift+Insert',
    'ctrl+c',
    'Tab+a',
  ].map((name) => [`${name} in a password field`, key(name), field('credential'), 'deny credentials']),
  [
    'a key held on a click in a password field',
    click({ hold: parseChord('a') }),
    field('credential'),
    'deny credentials',
  ],
  ['text beside a secret', type('x{{secret:PW}}'), field('credential', BOUND), 'deny credentials'],
  ['a secret in a search box', SECRET, field('line', BOUND), 'deny secrets'],
  [
    'a secret on another host',
    SECRET,
    field('credential', { ...BOUND, url: 'https://other.test/' }),
    'deny secrets',
  ],
  [
    'a bound secret outside the browser',
    SECRET,
    field('credential', { ...BOUND, url: undefined }),
    'deny secrets',
  ],
  [
    'the first use of a secret with no host',
    SECRET,
    field('credential', { secrets: [{ name: 'PW' }] }),
    'ask secret-first-use',
  ],
  ['the shell', SHELL, {}, 'deny tools'],
  ['the editor', { kind: 'view_file', path: 'a' }, { paths: ['/workspace/a'] }, 'deny tools'],
  ['typing into an application that does not answer', type('a'), { incomplete: true }, 'deny unanswered'],
];

const ROUTES = [
  ['a click', click(), button('Send')],
  ['a middle click', click({ button: 'middle' }), button('Send')],
  ['mouse down', { kind: 'mouse_down' }, button('Send')],
  ['mouse up', { kind: 'mouse_up' }, button('Send')],
  ['a drag within it', drag, { ...button('Send'), from: button('Send') }],
  ['Enter', key('KP_Enter'), button('Send')],
  ['Space', key('space'), button('Send')],
  ['a typed space', type('a b'), button('Send')],
  ['a line break in a field', type('hello\n'), field('line', FORM)],
  ['ctrl+Enter in a text area', key('ctrl+Return'), field('document', FORM)],
  ['Enter held on a scroll', scroll(parseChord('Return')), button('Send')],
];

describe('the default preset', () => {
  test.each(GUARDED)('stops %s', async (_name, action, facts, expected) => {
    expect(verdict(await load(), action, facts)).toBe(expected);
  });

  test.each(ROUTES)('asks before Send is pressed by %s', async (_name, action, facts) => {
    expect(decide(await load(), action, facts)).toMatchObject({
      effect: 'ask',
      rule: 'sensitive',
      category: 'send',
    });
  });

  test.each([
    ['a path as text in a document', type('see /etc/hosts for details'), field('document')],
    ['a path in the workspace', type('a.txt\n'), dialog('/workspace/a.txt')],
    ['the first piece of such a path', type('/work'), dialog('/work')],
    ['erasing a path outside', key('BackSpace'), dialog('/etc/passw')],
    ['leaving that dialog', key('Escape'), dialog('/etc')],
    ['half an address', type('https://sho'), bar('https://sho')],
    ['an allowed address', type('\n'), bar('shop.test/cart')],
    ['a blank page', open, { opens: 'about:blank' }],
    ['an application', open, { opens: 'calc' }],
    [
      'deleting a row in Calc',
      click(),
      { application: 'calc', control: { role: 'menu item', name: 'Delete Rows' } },
    ],
    ['Send on a local page', click(), { ...button('Send'), url: 'file:///workspace/a.html' }],
    ['an unidentified target', click(), PAGE],
    ['a right click on Send', click({ button: 'right' }), button('Send')],
    ['tabbing past Send', key('Tab'), button('Send')],
    ['a drag that ends on Send', drag, { ...button('Send'), from: button('Card') }],
    [
      'a click in a field called Send to',
      click(),
      { ...field('line'), control: { role: 'entry', name: 'Send to' } },
    ],
    ['words in a form', type('two words'), field('line', FORM)],
    ['a new line in a text area', type('a\nb'), field('document', FORM)],
    [
      'Enter in a search box',
      key('Return'),
      field('line', { submits: { role: 'push button', name: 'Search' } }),
    ],
    ['a click in a terminal', click(), TERMINAL],
    ['leaving a command field', key('Escape'), field('command')],
    ['closing a page that hangs', key('ctrl+w'), { incomplete: true }],
    ...['Tab', 'shift+Tab', 'Return', 'BackSpace', 'ctrl+a', 'ctrl+t', 'F5'].map((name) => [
      `${name} in a password field`,
      key(name),
      field('credential'),
    ]),
    ['a secret on its host', type('{{secret:PW}}\n'), field('credential', BOUND)],
    ['an approved secret', SECRET, field('credential', { secrets: [{ name: 'PW', approved: true }] })],
    ['a custom tool', { kind: 'custom', name: 'lookup', input: {} }, {}],
  ])('allows %s', async (_name, action, facts) => {
    expect(verdict(await load(), action, facts)).toBe('allow default');
  });

  test('with --allow-send asks only for paying and terms', async () => {
    const policy = await load({ allowSend: ['shop.test'] });
    const effects = ['Send', 'Publish', 'Delete', 'Pay now', 'I agree'].map(
      (name) => decide(policy, click(), button(name)).effect,
    );
    expect(effects).toEqual(['allow', 'allow', 'allow', 'ask', 'ask']);
  });

  test('on a display that is not isolated asks about unknown targets and every application', async () => {
    const policy = await load({ isolated: false, workspace: '/home/a/job' });
    expect(verdict(policy, click(), { application: 'mail' })).toBe('ask unidentified');
    expect(verdict(policy, click(), { control: { role: 'push button', name: 'Send' } })).toBe(
      'ask sensitive',
    );
    expect(verdict(policy, { kind: 'screenshot' })).toBe('allow default');
    expect(verdict(policy, type('a'), dialog('/home/a/job/a'))).toBe('allow default');
    expect(verdict(policy, type('a'), dialog('/home/a/other'))).toBe('deny files');
  });
});

describe('the other presets', () => {
  test('strict denies sends, secrets and tools', async () => {
    const policy = await load({ policy: 'strict', tools: ['bash'] });
    expect(policy).toMatchObject({ screen: 'stop', secrets: false, tools: [] });
    expect(verdict(policy, click(), button('Send'))).toBe('deny sending');
    expect(verdict(policy, click(), button('I accept the terms', 'check box'))).toBe('ask sensitive');
    expect(verdict(policy, SECRET, field('credential', BOUND))).toBe('deny secrets');
    expect(verdict(policy, SHELL)).toBe('deny tools');
    expect(request(policy, 'POST', 'https://shop.test/')).toBe('deny sending');
  });

  test('view-only allows looking and inert tools, and nothing else', async () => {
    const policy = await load({ policy: 'view-only' });
    const custom = { kind: 'custom', name: 'report', input: {} };
    for (const kind of ['screenshot', 'zoom', 'cursor_position', 'wait'])
      expect(decide(policy, { kind }, {}).effect).toBe('allow');
    for (const action of [click(), drag, scroll(), type('a'), key('a'), open, custom, { kind: 'move' }]) {
      expect(verdict(policy, action)).toBe('deny view-only');
    }
    expect(verdict(policy, custom, { inert: true })).toBe('allow inert');
  });
});

describe('requests', () => {
  test('are read, held or refused by host', async () => {
    const policy = await load({ allow: ['shop.test', '*.cdn.test'], allowSend: ['api.test:8443'] });
    expect(request(policy, 'GET', 'https://shop.test/')).toBe('allow hosts');
    expect(request(policy, 'POST', 'https://shop.test/')).toBe('ask sending');
    expect(request(policy, 'POST', 'wss://api.test:8443/')).toBe('allow allow-send');
    expect(request(policy, 'GET', 'https://api.test/')).toBe('deny hosts');
    const exact = (url) => decideRequest(policy, { method: 'GET', url, sends: false }).exact;
    expect([exact('https://shop.test/'), exact('https://a.cdn.test/')]).toEqual([true, false]);
  });

  test('may read by POST on one path', async () => {
    const policy = await withRules([], { extends: 'strict', readRoutes: ['POST shop.test/find/*'] });
    expect(request(policy, 'POST', 'https://shop.test/find/a?q=1')).toBe('allow read-route');
    expect(request(policy, 'PUT', 'https://shop.test/find/a')).toBe('deny sending');
    for (const path of ['buy', 'find/../buy', 'find/..%2Fbuy', 'find/..;/buy']) {
      expect(request(policy, 'POST', `https://shop.test/${path}`)).toBe('deny sending');
    }
  });

  test('follow a rule that forbids a host, but not one that allows its pages', async () => {
    const policy = await withRules(
      [
        { name: 'pages', effect: 'allow', host: '*' },
        { name: 'never', effect: 'deny', host: 'bad.cdn.test' },
        { name: 'forms', effect: 'allow', action: 'send', host: ['forms.cdn.test', 'other.test'] },
      ],
      { allow: ['*.cdn.test'] },
    );
    expect(request(policy, 'POST', 'https://shop.test/')).toBe('ask sending');
    expect(request(policy, 'GET', 'https://bad.cdn.test/')).toBe('deny never');
    expect(request(policy, 'POST', 'https://forms.cdn.test/')).toBe('allow forms');
    expect(request(policy, 'POST', 'https://other.test/')).toBe('deny hosts');
  });
});

describe("a user's rules", () => {
  const everything = ['type', 'key', 'click', 'drag', 'scroll', 'open', 'bash', 'view_file'];

  test.each(['allow', 'ask'])('that %s broadly open no guard', async (effect) => {
    const policy = await withRules([{ name: 'broad', effect, action: everything }], { extends: 'view-only' });
    expect(verdict(policy, type('a'), field('document'))).toBe(`${effect} broad`);
    for (const [, action, facts, expected] of GUARDED)
      expect(decide(policy, action, facts).effect).toBe(expected.split(' ')[0]);
  });

  test('that ask do not hide what a guard asks about', async () => {
    const policy = await withRules([{ name: 'typing', effect: 'ask', action: 'type' }]);
    expect(verdict(policy, SECRET, field('credential', { secrets: [{ name: 'PW' }] }))).toBe(
      'ask secret-first-use',
    );
  });

  test('replace the guard that they name, and no other', async () => {
    const policy = await withRules([
      { name: 'xterm', effect: 'ask', application: 'xterm', overrides: 'terminal' },
    ]);
    expect(verdict(policy, type('ls'), TERMINAL)).toBe('ask xterm');
    expect(verdict(policy, type('ls'), { ...TERMINAL, application: 'konsole' })).toBe('deny terminal');
    expect(verdict(policy, type('pw'), { ...TERMINAL, field: { kind: 'credential' } })).toBe(
      'deny credentials',
    );
  });

  test('may allow one button, but not through the field in front of it', async () => {
    const policy = await withRules([{ name: 'named', effect: 'allow', control: ['publish', 'field'] }]);
    expect(decide(policy, click(), button('Publish'))).toMatchObject({
      effect: 'allow',
      category: 'publish',
    });
    expect(verdict(policy, type('\n'), field('line', FORM))).toBe('ask sensitive');
  });

  test.each(ROUTES)('on clicking a button hold for %s', async (_name, action, facts) => {
    const policy = await withRules([{ name: 'no-send', effect: 'deny', action: 'click', control: 'send' }]);
    expect(verdict(policy, action, facts)).toBe('deny no-send');
  });

  test('on clicking do not grant the keyboard', async () => {
    const policy = await withRules([{ name: 'clicks', effect: 'ask', action: 'click' }], {
      extends: 'view-only',
    });
    expect(verdict(policy, key('Return'), button('Next'))).toBe('deny view-only');
    expect(verdict(policy, click({ hold: parseChord('a') }), button('Next'))).toBe('deny view-only');
  });

  test.each([
    [{ text: '*drop table*' }, type('DROP\u200b  Table x'), {}],
    [{ text: '*drop table*', action: 'type' }, key('e'), field('line', { value: 'drop table' })],
    [{ text: 'rm *' }, { kind: 'shell', command: 'rm -r a' }, {}],
    [{ key: 'Shift+Control+P' }, key('ctrl+shift+p'), {}],
    [{ key: 'Enter' }, type('a\n'), {}],
    [{ window: '*Payroll*' }, click(), { window: 'payroll.ods - Calc' }],
    [{ path: 'private/' }, open, { paths: ['/workspace/private/a/b'] }],
    [{ application: 'files' }, open, { opens: 'files' }],
    [{ host: 'shop.test' }, click(), { url: 'blob:https://shop.test/1' }],
    [{ tool: 'crm_*' }, { kind: 'custom', name: 'crm_delete', input: {} }, {}],
  ])('match %j', async (conditions, action, facts) => {
    const policy = await withRules([{ name: 'mine', effect: 'stop', reason: 'Not here.', ...conditions }]);
    expect(decide(policy, action, facts)).toMatchObject({
      effect: 'stop',
      reason: expect.stringContaining('Not here.'),
    });
    expect(verdict(policy, type('other'), { application: 'calc', window: 'other' })).toBe('allow default');
  });

  test('give the strictest answer in any order', () =>
    fc.assert(
      fc.asyncProperty(fc.shuffledSubarray([...EFFECTS], { minLength: 1 }), async (effects) => {
        const policy = await withRules(effects.map((effect) => ({ name: effect, effect, action: 'click' })));
        expect(decide(policy, click(), {}).effect).toBe(
          EFFECTS.findLast((effect) => effects.includes(effect)),
        );
      }),
      { numRuns: 20 },
    ));

  test('cannot stall on a long text', async () => {
    const policy = await withRules([{ name: 'stars', effect: 'deny', text: `${'*a'.repeat(200)}*b*` }]);
    expect(verdict(policy, type('a'.repeat(1_000_000)))).toBe('allow default');
  });
});

describe('a ceiling', () => {
  const loose = () => ({
    policy: policyFile({
      allowSend: ['*'],
      tools: ['bash', 'editor'],
      rules: [
        {
          name: 'all',
          effect: 'allow',
          application: '*',
          overrides: ['files', 'schemes', 'terminal', 'credentials', 'sensitive'],
        },
      ],
    }),
  });

  test('is never loosened by the policy or the flags beneath it', async () => {
    const ceiling = policyFile({ allow: ['shop.test'] });
    const [alone, over] = [
      await load({ policy: ceiling }),
      await load({ ...loose(), ceiling, tools: ['bash'], allowSend: ['shop.test'] }),
    ];
    for (const [, action, facts] of [...GUARDED, ...ROUTES]) {
      expect(decide(over, action, facts).effect).toBe(decide(alone, action, facts).effect);
    }
    expect(request(over, 'POST', 'https://shop.test/')).toBe('ask ceiling:sending');
    expect(over).toMatchObject({ hosts: ['shop.test'], tools: [] });
  });

  test('grants nothing, and keeps private addresses shut behind a wildcard', async () => {
    const policy = await load({
      ceiling: policyFile({ allowSend: ['*.test:443'], tools: ['bash'], screen: 'stop' }),
    });
    expect(policy).toMatchObject({ hosts: ['shop.test:443'], tools: [], screen: 'stop' });
    expect(request(policy, 'GET', 'https://other.test/')).toBe('deny hosts');
    expect(decideRequest(policy, { method: 'GET', url: PAGE.url, sends: false })).toMatchObject({
      effect: 'allow',
      exact: false,
    });
  });
});
