import { expect } from 'vitest';
import { startSite } from '../support/sites.js';
import { PLAIN, SECRET } from './documents.js';
import { plainPixels, secretPixels } from './rig.js';

export const MARK = [0, 0, 255];
export const SECOND_MARK = [0, 255, 255];
export const STYLE = `<style>body { font: 18px sans-serif } .mark { background: rgb(${MARK.join()}); border: 0 }
  .second { background: rgb(${SECOND_MARK.join()}); border: 0 } .secret { color: ${SECRET} } .plain { color: ${PLAIN} }</style>`;

/** Steps in the browser of the rig that `rig` returns, once it has started. */
export function browsing(rig) {
  async function show(body, routes = {}) {
    const site = await startSite({
      '/': () => `<!doctype html><title>Page ${site.port}</title>${STYLE}${body}`,
      ...routes,
    });
    await rig().keys('ctrl+l');
    await rig().type(`${site.url}/\n`);
    await expect.poll(rig().title).toContain(`Page ${site.port}`);
    await rig().settle();
    return site;
  }

  async function expectCovered() {
    const { bare, masked, masks } = await rig().look();
    expect(masks.filter(({ unread }) => unread)).toEqual([]);
    expect(secretPixels(bare)).toBeGreaterThan(100);
    expect(secretPixels(masked)).toBe(0);
    expect(plainPixels(masked)).toBe(plainPixels(bare));
  }

  return { show, expectCovered };
}
