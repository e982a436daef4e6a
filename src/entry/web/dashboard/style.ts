import { createHash } from "node:crypto";
import { AUDIT_STYLE } from "../../../operations/audit/parts.js";
import { STACKED_TABLES } from "../../../operations/report/style.js";

/** Colors, type, forms and the frame, and then the classes of `parts/` and `pages/`. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f5f1, #121518); --card: light-dark(#fff, #1a1f24); --well: light-dark(#f1efe9, #242b32);
  --line: light-dark(#e0ddd3, #303841); --edge: light-dark(#8a877d, #6f7a86);
  --ink: light-dark(#1d2226, #e7eaed); --soft: light-dark(#585f66, #a3adb8);
  --accent: light-dark(#0b6467, #6fd0cc); --on-accent: light-dark(#fff, #0c2526); --wash: light-dark(#e0f0ee, #163436);
  --good: light-dark(#17652f, #7fd898); --good-wash: light-dark(#e1f3e4, #17301f);
  --wait: light-dark(#7d4e00, #f0c062); --wait-wash: light-dark(#fcf0d3, #372b12);
  --bad: light-dark(#a8261c, #ffa299); --bad-wash: light-dark(#fde7e3, #3f1e1c);
  --serif: Charter, "Bitstream Charter", "Iowan Old Style", Cambria, Georgia, serif;
  font: 15px/1.55 system-ui, "Segoe UI", "Liberation Sans", sans-serif;
  background: var(--page); color: var(--ink);
}
* { box-sizing: border-box; }
body { margin: 0; overflow-wrap: anywhere; }
h1, h2, h3, p, ul, ol, dl, dd, figure, pre { margin: 0; }
h1 { font: 700 clamp(1.5rem, 4vw, 2.05rem)/1.2 var(--serif); letter-spacing: -.01em; }
h2 { font-size: 1.03rem; }
h3 { font-size: 1rem; font-weight: 600; }
a { color: var(--accent); text-underline-offset: .18em; }
h2 a, h3 a { color: inherit; text-decoration: none; }
h2 a:hover, h3 a:hover { color: var(--accent); text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre, textarea { font: .87rem/1.55 ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace; }
code { padding: .08em .32em; border-radius: 4px; background: var(--well); unicode-bidi: isolate; }
pre { padding: .8rem 1rem; border-radius: 8px; background: var(--well); white-space: pre-wrap; }
summary { color: var(--soft); cursor: pointer; font-size: .9rem; }
details[open] > summary { margin-bottom: .5rem; }
time { white-space: nowrap; }

label { display: grid; gap: .2rem; min-width: 0; color: var(--soft); font-size: .85rem; font-weight: 600; }
input, select, textarea {
  width: 100%; min-width: 0; min-height: 2.4rem; padding: .35rem .6rem; border: 1px solid var(--edge); border-radius: 7px;
  background: var(--card); color: var(--ink);
}
input, select { font: 400 1rem system-ui, "Liberation Sans", sans-serif; }
textarea { padding: .8rem; resize: vertical; tab-size: 2; }
textarea.yaml { white-space: pre; overflow-wrap: normal; }
button, .button {
  display: inline-flex; align-items: center; min-height: 2.4rem; padding: .3rem .95rem; border: 1px solid var(--edge);
  border-radius: 7px; background: var(--card); color: var(--ink); font: inherit; font-weight: 600;
  text-decoration: none; white-space: nowrap; cursor: pointer;
}
button:hover, .button:hover { border-color: var(--accent); }
.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
.fields { display: flex; flex-wrap: wrap; align-items: end; gap: .7rem; }
.fields > label { flex: 1 1 8.5rem; }
.fields > label:has([type="date"]) { flex-basis: 10rem; }
.fields.few > label { flex-basis: 6rem; max-width: 13rem; }
.checks { display: grid; grid-template-columns: repeat(auto-fill, minmax(7.5rem, 1fr)); }
.checks.one { display: flex; }
.checks label { display: flex; align-items: center; gap: .4rem; min-height: 2rem; color: var(--ink); font-weight: 400; }
.checks input { flex: none; width: 1.1rem; height: 1.1rem; min-height: 0; margin: 0; accent-color: var(--accent); }

.skip { position: absolute; top: -4rem; padding: .5rem; background: var(--card); }
.skip:focus { top: 0; }
.top { border-bottom: 1px solid var(--line); background: var(--card); }
.bar, .tabs, main { max-width: 72rem; margin: 0 auto; padding-inline: clamp(1rem, 3vw, 2rem); }
.bar { display: flex; align-items: center; gap: .6rem; min-height: 3.4rem; }
.bar a { color: inherit; font-weight: 600; text-decoration: none; }
.bar .brand { display: flex; flex: none; align-items: center; gap: .45rem; font: 700 1.25rem var(--serif); }
.brand svg { width: 1.5rem; height: 1.5rem; }
.bar .account { padding-left: .6rem; border-left: 1px solid var(--line); }
.bar form { display: flex; align-items: center; gap: .7rem; margin-left: auto; color: var(--soft); font-size: .9rem; }
.bar button { min-height: 2rem; padding-inline: .65rem; border-color: var(--line); font-weight: 400; }
.tabs { display: flex; flex-wrap: wrap; gap: 0 1.5rem; }
.tabs a { padding: .5rem 0; border-bottom: 2px solid transparent; color: var(--soft); text-decoration: none; }
.tabs a:hover { color: var(--ink); }
.tabs a[aria-current] { border-color: var(--accent); color: var(--ink); font-weight: 600; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1.25rem; padding-block: 1.8rem 4rem; }
@media (max-width: 40rem) {
  .tabs { column-gap: 1.1rem; }
  .bar form span { display: none; }
  main { gap: 1rem; padding-top: 1.2rem; }
}

.stack { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 1.25rem; }
.stack.tight { gap: .45rem; }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem .6rem; }
.spread { justify-content: space-between; }
.columns, .even { display: grid; align-items: start; gap: 1.25rem; }
.columns { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); }
.even { grid-template-columns: repeat(auto-fit, minmax(min(17rem, 100%), 1fr)); }
.soft { color: var(--soft); font-size: .9rem; }
.lead { max-width: 46rem; color: var(--soft); }
.heading { display: flex; flex-wrap: wrap; align-items: end; justify-content: space-between; gap: .8rem 2rem; }
.heading > .stack { flex: 1 1 22rem; }

.card { border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
.card > * { padding: 1rem 1.15rem; }
.card > header { padding-block: .75rem; border-bottom: 1px solid var(--line); }
.card > header > h2 { flex: 1 1 9rem; }
.card > .rows { padding: 0; }
.card > footer { padding-block: .7rem; border-top: 1px solid var(--line); color: var(--soft); font-size: .9rem; }
.rows, .plain, .tree, .timeline { padding: 0; list-style: none; }
.rows > li { display: flex; flex-wrap: wrap; align-items: start; gap: .5rem 1rem; padding: .85rem 1.15rem; }
.rows > li + li { border-top: 1px solid var(--line); }
.rows > li > :first-child { flex: 1 1 9rem; gap: .2rem; }
.plain { display: grid; gap: .45rem; }
.words { display: grid; gap: .3rem; padding-left: 1.1rem; }
.words ::marker { color: var(--edge); }
.empty { display: grid; justify-items: center; gap: .3rem; padding-block: 2.2rem; text-align: center; }
.empty p { max-width: 30rem; }
.narrow { width: min(34rem, 100%); margin: 6vh auto 0; }
.lines { white-space: pre-line; }

.good { --tone: var(--good); --tint: var(--good-wash); }
.wait { --tone: var(--wait); --tint: var(--wait-wash); }
.bad { --tone: var(--bad); --tint: var(--bad-wash); }
.info { --tone: var(--accent); --tint: var(--wash); }
.calm { --tone: var(--soft); --tint: var(--well); }
.badge {
  display: inline-block; padding: .08rem .55rem; border-radius: 1rem; background: var(--tint); color: var(--tone);
  font-size: .8rem; font-weight: 600; white-space: nowrap;
}
.mark { flex: none; width: 1.2rem; height: 1.2rem; margin-top: .17rem; fill: var(--tint); stroke: var(--tone); stroke-width: 1.6; stroke-linecap: round; }
.mark path { fill: none; }
.marked { display: flex; gap: .6rem; }
.marked > .stack { flex: 1; gap: .2rem; }
.banner { padding: .85rem 1.15rem; border-left: 4px solid var(--tone); border-radius: 8px; background: var(--tint); }
.tree { display: grid; gap: .9rem; }
.tree .tree { margin-top: .5rem; padding-left: .9rem; border-left: 2px solid var(--line); }
ins, del { text-decoration: none; }
.words li:has(ins), .words li:has(del) { padding: .1rem .35rem; border-radius: 5px; background: var(--good-wash); list-style: "+ "; }
.words li:has(del) { background: var(--bad-wash); list-style: "− "; }

.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(6.5rem, 1fr)); gap: 1rem; }
.figures > div { display: flex; flex-direction: column-reverse; justify-content: start; }
.figures dt { color: var(--soft); font-size: .85rem; }
.figures dd { font: 700 1.55rem/1.25 var(--serif); }
.figures.small { flex: 0 1 22rem; grid-template-columns: 1fr 1fr 1.5fr; }
.figures.small dd { font-size: 1.15rem; }
.gauge { display: block; width: 100%; height: 8px; border-radius: 4px; background: var(--well); }
.gauge rect { fill: var(--tone); }
.gauge line { stroke: var(--ink); stroke-width: 2; }
.chart { display: block; width: 100%; max-width: 30rem; }
.chart text { fill: var(--soft); font-size: 11px; }
.chart line { stroke: var(--line); }
.chart rect { fill: var(--accent); }
.chart .before { fill: var(--edge); }
.chart .adoption { stroke: var(--ink); stroke-dasharray: 3 3; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 0; border-bottom: 1px solid var(--line); font-weight: 400; text-align: right; }
th:first-child { text-align: left; }
thead th { color: var(--soft); }

.timeline > li { position: relative; margin-left: .3rem; padding: 0 0 1rem 1.2rem; border-left: 2px solid var(--line); }
.timeline > li:last-child { padding-bottom: 0; border-color: transparent; }
.timeline > li::before {
  content: ""; position: absolute; top: .35rem; left: -7px; width: 8px; height: 8px; border: 2px solid var(--card);
  border-radius: 50%; background: var(--tone, var(--edge));
}
.entry { display: grid; grid-template-columns: 3rem 7rem minmax(0, 1fr) auto; align-items: baseline; justify-items: start; gap: 0 .6rem; }
@media (max-width: 52rem) {
  .columns { grid-template-columns: minmax(0, 1fr); }
  .entry { grid-template-columns: 2.6rem auto minmax(0, 1fr); }
  .entry > :nth-child(3) { grid-area: 2 / 1 / 3 / -1; }
  .entry > :nth-child(4) { justify-self: end; }
}
@media print { .skip, .tabs, .bar form, button, .button { display: none; } }
${AUDIT_STYLE}${STACKED_TABLES}`;

/** The content security policy allows this text, and no other style. */
export const STYLE_SOURCE = `'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`;
