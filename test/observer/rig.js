import { join } from 'node:path';
import sharp from 'sharp';
import { parseChord } from '../../src/actions/keys.ts';
import { createObserver } from '../../src/desktop/accessibility/observer.ts';
import { findCardNumbers } from '../../src/policy/sensitive-text.ts';
import { startMachine } from '../../src/runtime/machine.ts';
import { startProxy } from '../../src/sandbox/network/proxy.ts';
import { folder } from '../support/files.js';

export const CARD = '4111 1111 1111 1111';
/** It differs from CARD in every group, and is as wide. */
export const OTHER_CARD = '5500 0055 5555 5559';
export const signal = new AbortController().signal;

/** A real desktop with an observer and no gate. Its browser reaches the tests' own sites and nothing else. */
export async function startRig(files = {}) {
  const workspace = folder(files);
  const socket = join(folder(), 'proxy');
  const judge = async ({ url }) =>
    ['localhost', '127.0.0.1'].includes(url.hostname)
      ? { allow: true, exact: true }
      : { allow: false, reason: 'Not a test site.' };
  const proxy = await startProxy({ socket, warden: { judge, failed() {} } });
  const machine = await startMachine({
    workspace,
    proxy: { socket, certificate: () => proxy.certificate(), busy: () => proxy.busy() },
  });
  const { desktop, windows, opener } = machine;
  const observer = createObserver(machine.sources);
  const settle = () => desktop.settle('picture', signal);
  const act = async (action) => {
    await desktop.perform(action, signal);
    await settle();
  };

  const rig = {
    machine,
    observer,
    workspace,
    settle,
    open: (target) => opener.open(opener.classify(target), signal),
    click: (at, options) => act({ kind: 'click', button: 'left', count: 1, at, hold: [], ...options }),
    scroll: (at, amount) => act({ kind: 'scroll', direction: 'down', amount, at, hold: [] }),
    type: (text) => act({ kind: 'type', text }),
    async keys(...chords) {
      for (const chord of chords) await act({ kind: 'key', chord: parseChord(chord), repeat: 1 });
    },
    title: async () => (await windows.focused())?.title,
    at: (point) => observer.observe(point, signal),
    focus: () => observer.observe('focus', signal),
    masks: (frame) => observer.masks(findCardNumbers, signal, frame),

    /** One frame's pixels, bare and masked. `steady`: nothing was drawn while it was read. */
    async glance() {
      const frame = await desktop.frame();
      const masks = await rig.masks(frame);
      return {
        masks,
        steady: (await desktop.version()) === frame.version,
        bare: await pixelsOf(frame, desktop.size, []),
        masked: await pixelsOf(frame, desktop.size, masks),
      };
    },

    /** Like the gate, it tries again if the screen changed meanwhile. */
    async look() {
      for (;;) {
        const picture = await rig.glance();
        if (picture.steady && !picture.masks.some(({ fleeting }) => fleeting)) return picture;
      }
    },

    /** The middle of what is drawn in a colour, once something is. */
    async spot(colour) {
      for (const until = Date.now() + 15_000; Date.now() < until; await settle()) {
        const found = (await pixelsOf(await desktop.frame(), desktop.size, [])).where(
          (r, g, b) => r === colour[0] && g === colour[1] && b === colour[2],
        );
        const middle = (axis) => found.map((point) => point[axis]).sort((a, b) => a - b)[found.length >> 1];
        if (found.length > 20) return { x: middle('x'), y: middle('y') };
      }
      throw new Error(`Nothing on the screen has the colour ${colour.join()}.`);
    },

    async close() {
      observer.close();
      await machine.close();
      await proxy.close();
    },
  };
  return rig;
}

async function pixelsOf(frame, size, masks) {
  const { bytes } = await frame.encode({ size, masks });
  const data = await sharp(bytes).removeAlpha().raw().toBuffer();
  const where = (test) => {
    const points = [];
    for (let at = 0; at < data.length; at += 3) {
      if (test(data[at], data[at + 1], data[at + 2], at))
        points.push({ x: (at / 3) % size.width, y: Math.floor(at / 3 / size.width) });
    }
    return points;
  };
  return { bytes, data, where };
}

// The tests draw what must be hidden in magenta, and what must stay in green. No application uses either.
export const secretPixels = (pixels) =>
  pixels.where((r, g, b) => r > 200 && b > 200 && g < 130 && Math.abs(r - b) < 6).length;
/** In a thumbnail, letters are too small to reach their full colour. */
export const tintedPixels = (pixels) => pixels.where((r, g, b) => r > 240 && b === r && r - g > 30).length;
export const plainPixels = (pixels) => pixels.where((r, g, b) => g >= 200 && r < 130 && r === b).length;

/**
 * For text whose colour cannot be chosen. Given looks at two screens that differ only in the number,
 * counts the pixels that differ, and those of them that neither picture has painted over.
 */
export function compare(one, other, inside = () => true) {
  const differ = (a, b, at) => Math.abs(a.data[at] - b.data[at]) > 24;
  const painted = ({ bare, masked }, at) => bare.data[at] !== masked.data[at];
  const changed = one.bare.where((_r, _g, _b, at) => differ(one.bare, other.bare, at)).filter(inside);
  const leaked = one.bare.where(
    (_r, _g, _b, at) => differ(one.masked, other.masked, at) && !painted(one, at) && !painted(other, at),
  );
  return { changed: changed.length, leaked: leaked.filter(inside).length };
}

export const coveredArea = (masks) => masks.reduce((sum, { rect }) => sum + rect.width * rect.height, 0);

export const centreOf = ({ x, y, width, height }) => ({ x: x + (width >> 1), y: y + (height >> 1) });
