import type { Point } from '../../../actions/geometry.ts';
import type { World } from './world.ts';

// A picture is taken before its page is read, and Chromium paints a change after it is made. So a picture can
// show text that the DOM has lost by then. A watcher in each document remembers such text.

/** How long after Chromium has drawn a change the screen may still lack it. */
const SCREEN_LAG_MS = 150;
/** What is older is in no picture that is still being read. */
const KEPT_MS = 6000;
/** Of an element whose style changed, so many texts are checked for having been hidden by that. */
const MOST_TEXTS = 200;

/** An expression for the document's watcher, which starts it if need be. An element's id could pose as a named global. */
export const WATCHER = `(globalThis[Symbol.for('watcher')] ??= (() => {
  let batches = [];
  const note = (records) => {
    if (records.every(({ type, removedNodes }) => type === 'childList' && removedNodes.length === 0)) return;
    const batch = { records, drawn: Infinity };
    const oldest = performance.now() - ${KEPT_MS};
    while (batches[0]?.drawn < oldest) batches.shift();
    // A tab that is behind another draws nothing.
    if (document.visibilityState === 'hidden') batches = [];
    batches.push(batch);
    requestAnimationFrame(() => requestAnimationFrame(() => (batch.drawn = performance.now())));
  };
  const observer = new MutationObserver(note);
  const watch = (root) => observer.observe(root, {
    subtree: true, childList: true, characterDataOldValue: true, attributeOldValue: true,
    attributeFilter: ['class', 'style', 'hidden', 'open'],
  });
  watch(document);

  const silent = (node) => /^(script|style|noscript|template|#comment)$/i.test(node.nodeName);
  const words = (nodes) => [...nodes].map((node) => (silent(node) ? '' : node.textContent)).join('');
  const textsIn = (element, all) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let text = '';
    for (let count = 0; count < ${MOST_TEXTS} && walker.nextNode(); count++) {
      const { data, parentElement: parent } = walker.currentNode;
      const drawn = !silent(parent) && !parent.closest('select, textarea');
      text += drawn && (all || !parent.checkVisibility({ visibilityProperty: true })) ? data : '\\n';
    }
    return text;
  };
  const replaced = (recent) => {
    const later = new Map();
    return recent.toReversed().flatMap((records) => {
      const moved = new Set(records.flatMap(({ addedNodes }) => [...addedNodes].filter((node) => node.isConnected)));
      const changes = new Map();
      for (const { type, target, oldValue, removedNodes, addedNodes } of records) {
        if (type === 'attributes' || silent(target)) continue;
        if (type === 'characterData') {
          if (!changes.has(target)) changes.set(target, { was: oldValue, now: later.get(target) ?? target.data });
          later.set(target, changes.get(target).was);
          continue;
        }
        const { was = '', now = '' } = changes.get(target) ?? {};
        const removed = [...removedNodes].filter((node) => !moved.has(node));
        changes.set(target, { was: was + words(removed), now: now + words(addedNodes) });
      }
      return [...changes.values()];
    });
  };
  // An element that is back in an earlier style blinks, and may have been hidden just while the page was read.
  const hidden = (recent) => {
    const styles = new Map();
    for (const { type, target, attributeName, oldValue } of recent.flat()) {
      if (type !== 'attributes') continue;
      if (!styles.has(target)) styles.set(target, new Map());
      const values = styles.get(target);
      values.set(attributeName, (values.get(attributeName) ?? new Set()).add(oldValue));
    }
    const blinks = (element, values) => [...values].some(([name, old]) => old.size > 1 && old.has(element.getAttribute(name)));
    const hides = ({ visibility = 'visible', display }) => visibility !== 'visible' || display === 'none';
    const animated = document.getAnimations().filter(
      ({ effect, playState }) => playState === 'running' && effect?.target && effect.getTiming().iterations > 1 && effect.getKeyframes().some(hides),
    );
    return [
      ...[...styles].map(([element, values]) => textsIn(element, blinks(element, values))),
      ...animated.map(({ effect }) => textsIn(effect.target, true)),
    ].map((was) => ({ was, now: '' }));
  };
  const lost = (age) => {
    note(observer.takeRecords());
    const since = performance.now() - age - ${SCREEN_LAG_MS};
    const recent = batches.filter(({ drawn }) => drawn > since).map(({ records }) => records);
    return [...replaced(recent), ...hidden(recent)].filter(({ was, now }) => was !== now && was.trim() !== '');
  };
  return { watch, lost };
})())`;

const NEWS = `function (age) {
  const lost = ${WATCHER}.lost(age);
  // This brings the style up to date, which an animation that runs on the compositor leaves behind.
  document.documentElement?.getBoundingClientRect();
  return { lost, scroll: { x: Math.round(scrollX * devicePixelRatio), y: Math.round(scrollY * devicePixelRatio) } };
}`;
const WATCH_ROOT = `function () { ${WATCHER}.watch(this.getRootNode()); }`;

/** Text that a page took away or hid, and what it put in its place. */
export interface Change {
  was: string;
  now: string;
}

export interface News {
  lost: Change[];
  /** In the units of a snapshot. */
  scroll: Point;
}

/** How a document stands, and what a picture taken at `since` may show that it has no more. */
export function newsOf(world: World, since: number): Promise<News | undefined> {
  return world.value<News>(undefined, NEWS, performance.now() - since);
}

/** A watcher sees into a shadow tree only once it is shown one of its nodes. */
export function watchAround(world: World, node: number): void {
  const { watched } = world.session;
  if (!watched.has(node)) void world.value(node, WATCH_ROOT);
  watched.add(node);
}
