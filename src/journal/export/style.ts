export const STYLE = `
:root { color-scheme: light dark;
  --page: #f6f6f4; --card: #fff; --sunk: #f3f3f0; --line: #e2e2dd; --ink: #1b1c1e; --soft: #61646b;
  --good: #146c3a; --good-bg: #e3f4e9; --bad: #b3261e; --bad-bg: #fdeae8;
  --warn: #855400; --warn-bg: #fdf1d6; --info: #2450b8; --info-bg: #e7edfc; }
@media screen and (prefers-color-scheme: dark) { :root {
  --page: #121315; --card: #1b1d20; --sunk: #24262a; --line: #30333a; --ink: #ebecee; --soft: #9ea3ad;
  --good: #6fd598; --good-bg: #15301f; --bad: #ff9a91; --bad-bg: #3b1b19;
  --warn: #f0c263; --warn-bg: #362a10; --info: #9bb8ff; --info-bg: #1a2644; } }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.5 Inter, system-ui, "Segoe UI", "Noto Sans", "Liberation Sans", sans-serif; }
code, pre { font: 13px/1.55 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre-wrap; }
p, pre, figure, dl, dd, h1, h3 { margin: 0; }
a { color: inherit; }
.good { --tone: var(--good); --wash: var(--good-bg); } .bad { --tone: var(--bad); --wash: var(--bad-bg); }
.warn { --tone: var(--warn); --wash: var(--warn-bg); } .info { --tone: var(--info); --wash: var(--info-bg); }
.plain { --tone: var(--soft); --wash: var(--sunk); }
.soft, time, figcaption, dt, summary { color: var(--soft); font-size: 13px; }
.prose { white-space: pre-wrap; max-height: 24em; overflow: auto; }
.bar { background: var(--card); border-bottom: 1px solid var(--line); }
.bar > div, main { max-width: 1040px; margin: auto; padding: 0 24px; }
.bar > div { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 12px; min-height: 54px; }
.bar b { font-size: 16px; letter-spacing: -.01em; }
nav { margin-left: auto; display: flex; gap: 20px; font-size: 14px; }
nav a { color: var(--soft); text-decoration: none; } nav a:hover { color: var(--ink); }
main { padding-block: 36px 64px; }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -.02em; margin: 12px 0 22px; }
h2 { font-size: 17px; letter-spacing: -.01em; margin: 40px 0 14px; }
h3 { font-size: 15px; }
.row { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 10px; }
.row > .end { margin-left: auto; white-space: nowrap; }
.badge { color: var(--tone); background: var(--wash); border-radius: 99px; padding: 2px 10px;
  font-size: 12px; font-weight: 600; white-space: nowrap; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 12px; }
.card + .card { margin-top: 12px; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 14px 18px; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); padding: 8px 0; }
.figures div { padding: 8px 18px; } .figures b { display: block; font-size: 20px; letter-spacing: -.02em; }
.notice { background: var(--wash); border-radius: 8px; padding: 9px 14px; font-size: 14px; }
.notice b { color: var(--tone); }
dl { display: grid; grid-template-columns: 140px minmax(0, 1fr); gap: 5px 16px; font-size: 14px; align-items: baseline; }
dd { white-space: pre-wrap; }
summary { cursor: pointer; width: fit-content; } details[open] > summary { margin-bottom: 8px; }
.output { background: var(--sunk); border-radius: 8px; padding: 10px 14px; max-height: 22em; overflow: auto; }
.timeline { list-style: none; margin: 0; padding: 0; }
.timeline > li { position: relative; padding: 0 0 14px 46px; }
.timeline > li:not(:last-child)::before { content: ""; position: absolute; left: 14px; top: 24px; bottom: -24px;
  border-left: 2px solid var(--line); }
.dot { position: absolute; left: 0; top: 11px; min-width: 30px; height: 30px; border-radius: 15px; text-align: center;
  font-size: 12px; font-weight: 700; line-height: 28px; color: var(--tone); background: var(--wash);
  border: 1px solid var(--tone); text-decoration: none; white-space: nowrap; }
.dot:empty { left: 10px; top: 19px; min-width: 10px; height: 10px; }
.aside b::first-letter { text-transform: uppercase; } code:empty { display: none; }
.aside { padding: 12px 19px 4px; gap: 4px; }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); gap: 14px; }
.pictures svg { display: block; width: 100%; border: 1px solid var(--line); border-radius: 8px; background: var(--sunk); }
.pictures label { cursor: zoom-in; } .pictures input { position: absolute; opacity: 0; }
.pictures input:focus-visible + svg { outline: 2px solid var(--info); }
figure:has(:checked) { grid-column: 1 / -1; } figure:has(:checked) label { cursor: zoom-out; }
figcaption { margin-top: 4px; }
.mark { fill: #ff2d5533; stroke: #ff2d55; stroke-width: 2.5px; vector-effect: non-scaling-stroke; }
.mark.halo { fill: none; stroke: #fff; stroke-width: 5.5px; }
.patch { border-top: 1px solid var(--line); max-height: 36em; overflow: auto; border-radius: 0 0 12px 12px; }
.patch span { display: block; padding: 0 18px; color: var(--tone); background: var(--wash); }
.store { position: absolute; width: 0; height: 0; }
@media (max-width: 560px) { .bar > div, main { padding-inline: 14px; } dl { grid-template-columns: minmax(0, 1fr); } }
@media print { nav { display: none; } body { background: none; } .timeline > li { break-inside: avoid; }
  .prose, .output, .patch { max-height: none; } }
`;
