import { join } from 'node:path';
import { parseChord } from '../../src/actions/keys.ts';
import { loadPolicy } from '../../src/policy/load.ts';
import { folder } from '../support/files.js';

/** The path of a policy file with these settings, or this text. */
export function policyFile(settings) {
  const text = typeof settings === 'string' ? settings : JSON.stringify({ version: 1, ...settings });
  return join(folder({ 'policy.yaml': text }), 'policy.yaml');
}

export const load = (options) => loadPolicy({ isolated: true, allow: ['shop.test'], ...options });

const point = { x: 1, y: 1 };
export const click = (more) => ({ kind: 'click', button: 'left', count: 1, hold: [], ...more });
export const drag = { kind: 'drag', from: point, to: point, hold: [] };
export const scroll = (hold = []) => ({ kind: 'scroll', direction: 'down', amount: 1, hold });
export const type = (text) => ({ kind: 'type', text });
export const key = (text) => ({ kind: 'key', chord: parseChord(text), repeat: 1 });
export const open = { kind: 'open', target: '' };

export const PAGE = { application: 'browser', url: 'https://shop.test/cart' };
export const button = (name, role = 'push button') => ({ ...PAGE, control: { role, name } });
export const field = (kind, more) => ({
  ...PAGE,
  control: { role: 'entry', name: 'Field' },
  field: { kind },
  ...more,
});
