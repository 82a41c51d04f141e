// The same steps through each surface, each on a desktop of its own with the editor open.
// The surfaces take turns, so that a busy moment of the machine falls on all of them alike.
import { member } from '../test/support/blocks.js';
import { median, timed } from './support/figures.js';
import { SURFACES } from './support/surfaces.js';

const MOST = 1.15;
const WARM_UP = 3;
const STEPS = [
  {
    work: 'A key and a settled screenshot',
    blocks: () => [member('key', { text: 'a' }), member('screenshot')],
    judged: true,
  },
  // Next to no work, so this shows what the surface itself costs.
  { work: 'The pointer’s position', blocks: () => [member('cursor_position')] },
];

export default async function (report, { quick }) {
  const surfaces = [];
  try {
    for (const [name, start] of Object.entries(SURFACES))
      surfaces.push([name, await start({ open: ['editor'] })]);

    for (const { work, blocks, judged } of STEPS) {
      const samples = Object.fromEntries(surfaces.map(([name]) => [name, []]));
      for (let round = -WARM_UP; round < (quick ? 10 : 200); round++) {
        for (const [name, { batch }] of surfaces) {
          const time = await timed(() => batch(blocks()));
          if (round >= 0) samples[name].push(time);
        }
      }
      const { exec: theirs, ...others } = samples;
      for (const [name, ours] of Object.entries(others)) {
        const verdict = { target: `at most ${MOST}× as long`, met: median(ours) <= MOST * median(theirs) };
        report({
          work: `${work}, through ${name}`,
          ours,
          peer: '`exec`',
          theirs,
          unit: 'ms',
          ...(judged && verdict),
        });
      }
    }
  } finally {
    for (const [, { close }] of surfaces) await close();
  }
}
