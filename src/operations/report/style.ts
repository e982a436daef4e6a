/** A table with the class `stacked` shows each cell under its `data-label` on a phone. */
export const STACKED_TABLES = `
@media screen and (max-width: 44rem) {
  .stacked, .stacked tbody, .stacked tr, .stacked td { display: block; }
  .stacked thead, .stacked td:empty { display: none; }
  .stacked tr { padding: .6rem 0; border-top: 1px solid var(--line); }
  .stacked td { padding: .2rem 0; border: 0; text-align: left; }
  .stacked td[data-label]::before { content: attr(data-label); display: block; color: var(--soft); font-size: .8rem; font-weight: 600; }
}
`;

/** For the screen and for paper. */
export const REPORT_STYLE = `
:root {
  --ink: #1d2226; --soft: #585f66; --line: #d9d6cc; --well: #f3f1ec; --accent: #0b6467;
  --serif: Charter, "Bitstream Charter", "Iowan Old Style", Cambria, Georgia, serif;
  font: 15px/1.5 system-ui, "Segoe UI", "Liberation Sans", sans-serif; background: #fff; color: var(--ink);
}
* { box-sizing: border-box; }
body { margin: 0; overflow-wrap: anywhere; }
main { max-width: 78rem; margin: 0 auto; padding: clamp(1rem, 3vw, 2.5rem); }
h1 { margin: 0 0 .3rem; font: 700 clamp(1.5rem, 4vw, 2.05rem)/1.2 var(--serif); }
h2 { margin: 1.8rem 0 .5rem; font: 700 1.25rem/1.3 var(--serif); }
h3 { margin: 1.2rem 0 .3rem; font-size: 1rem; }
p, ul, ol, dl, pre, table { margin: 0 0 .7rem; }
ul, ol { padding-left: 1.2rem; }
a { color: var(--accent); }
code, pre { font: .88em/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace; }
code { unicode-bidi: isolate; }
pre { padding: .8rem 1rem; border-radius: 8px; background: var(--well); white-space: pre-wrap; }
time { white-space: nowrap; }
.soft { color: var(--soft); }
.plain { margin: 0; padding: 0; list-style: none; }
.good { --tone: #17652f; --tint: #e1f3e4; }
.wait { --tone: #7d4e00; --tint: #fcf0d3; }
.bad { --tone: #a8261c; --tint: #fde7e3; }
.calm { --tone: var(--soft); --tint: var(--well); }
.badge { padding: .05rem .45rem; border-radius: 1rem; background: var(--tint); color: var(--tone); font-size: .9em; font-weight: 600; white-space: nowrap; }
.banner { padding: .7rem 1rem; border-left: 4px solid var(--tone); border-radius: 6px; background: var(--tint); }
.figures { display: flex; flex-wrap: wrap; gap: .6rem 2.5rem; }
.figures > div { display: flex; flex-direction: column-reverse; justify-content: start; }
.figures dt { color: var(--soft); font-size: .85rem; }
.figures dd { margin: 0; font: 700 1.55rem/1.25 var(--serif); }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem .9rem .45rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th:last-child, td:last-child { padding-right: 0; }
thead th { border-color: var(--ink); overflow-wrap: normal; }
.number { text-align: right; white-space: nowrap; }
${STACKED_TABLES}@page { margin: 14mm 12mm; @bottom-right { content: counter(page) " of " counter(pages); font: 8pt sans-serif; } }
@media print {
  :root { font-size: 9.5pt; print-color-adjust: exact; }
  main { max-width: none; padding: 0; }
  a { color: inherit; text-decoration: none; }
  thead { display: table-header-group; }
  tr, .banner, .figures { break-inside: avoid; }
  h1, h2, h3 { break-after: avoid; }
}
`;
