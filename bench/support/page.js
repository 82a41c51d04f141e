// The page that deskhand and its peers all work on: a ledger full of text, every figure of which changes on a click.
import { EventEmitter, once } from 'node:events';
import { serve } from '../../test/support/pages.js';

/** Where to click, in the screen's pixels. Each repaints at another time, the swatch long after any settling. */
export const SPOTS = {
  now: [100, 200],
  late: [300, 200],
  busy: [500, 200],
  field: [900, 200],
  swatch: [680, 200],
};
/** Ends a typed text. The page then reports what it received. */
export const END = '~';

export const PAGE = `<!doctype html><title>Ledger</title>
<style>
  body { margin: 0; font: 13px 'Liberation Sans' } header { display: flex; height: 170px }
  button, #swatch { width: 200px; flex: none } #swatch { width: 160px } textarea { flex: 1 }
  table { width: 100%; border-collapse: collapse } td { padding: 3px 8px; border-bottom: 1px solid #ddd }
</style>
<header><button id="now">Next</button><button id="late">Next, late</button><button id="busy">Next, busy</button>
<div id="swatch"></div><textarea id="field" spellcheck="false"></textarea></header><table id="ledger"></table>
<script>
  const WORDS = 'invoice order credit freight paper toner desk chair lamp cable north south east west open paid'.split(' ');
  let seed = 1, count = -1, delays = 0;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const word = () => WORDS[random(WORDS.length)];
  const cells = () => ['INV-' + random(99999), word() + ' ' + word() + ' ' + word(), word(), (random(999999) / 100).toFixed(2), word() + ' ' + word(), random(500)];
  const tick = () => (swatch.style.background = 'rgb(' + (++count % 256) + ',128,0)');
  function next() {
    tick();
    ledger.innerHTML = Array.from({ length: 22 }, () => '<tr><td>' + cells().join('<td>')).join('');
  }
  next();
  now.onclick = next;
  swatch.onclick = () => setTimeout(next, 400);
  // The least work that a repaint can be is the hardest to see coming.
  late.onclick = () => setTimeout(tick, delays++ % 4 ? (delays * 37) % 101 : 100);
  busy.onclick = () => { for (const end = Date.now() + 1000; Date.now() < end; ); next(); };
  field.oninput = ({ data }) => {
    if (data !== '${END}') return;
    let sum = 0;
    for (const character of field.value) sum = (sum * 31 + character.codePointAt(0)) % 1000000007;
    field.value = '';
    fetch('/typed/' + sum);
  };
  fetch('/ready');
</script>`;

const checksum = (text) =>
  Array.from(text).reduce((sum, character) => (sum * 31 + character.codePointAt(0)) % 1000000007, 0);

export async function servePage() {
  const reports = new EventEmitter();
  const site = await serve(({ path }) => {
    const [, name, value] = path.split('/');
    reports.emit(name, Number(value));
    return name ? '' : PAGE;
  });
  return {
    ...site,
    ready: once(reports, 'ready'),
    /** Types `text` with `type`, and tells whether exactly that arrived. It lasts until the page has it all. */
    async typed(text, type) {
      const [[sum]] = await Promise.all([once(reports, 'typed'), type(text + END)]);
      return sum === checksum(text + END);
    },
  };
}

const PROSE = 'Dear customer, Invoice 2041 (dated 3 March) totals $1,250.00; please pay by Friday. ';
const SCRIPTS = [
  'àéîõüßçñ',
  'приветмирЖЩ',
  'αβγδεΩ',
  'مرحباعل',
  'नमसतकल',
  '東京都大阪府名古屋市札幌福岡',
  'あいうえおカタ',
  'plain text ',
];

/** A text of `length` characters with its end mark. */
export const asciiText = (length) => PROSE.repeat(length / 50).slice(0, length - 1);
export const mixedText = (length) =>
  Array.from({ length: length - 1 }, (_, index) => {
    const script = SCRIPTS[(index >> 2) % SCRIPTS.length];
    return script[(index * 7 + (index >> 5)) % script.length];
  }).join('');
