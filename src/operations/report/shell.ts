import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import type { Child } from "hono/jsx";
import { withoutControls } from "./controls.js";
import { REPORT_STYLE } from "./style.js";

interface Shell {
  title: string;
  /** Rules to add to those of `style.ts`. The page's policy refuses `style` attributes. */
  style?: string;
}

/** JSX as HTML. A string is escaped, so a tag that one piece opens and another closes needs Hono's `raw`. */
const markup = (content: Child): string => withoutControls(String(html`${content}`));

function opening({ title, style = "" }: Shell): string {
  const rules = REPORT_STYLE + style;
  const hash = createHash("sha256").update(rules).digest("base64");
  return markup(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${raw(hash)}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${raw(rules)}</style>
</head>
<body><main>
`);
}

const CLOSING = "</main></body>\n</html>\n";

/** One HTML file, which runs no script and makes no request. */
export const htmlReport = (shell: Shell, body: Child): string => `${opening(shell)}${markup(body)}\n${CLOSING}`;

/** The same, a piece at a time. */
export async function* streamHtmlReport(shell: Shell, body: AsyncIterable<Child>): AsyncGenerator<string> {
  yield opening(shell);
  for await (const piece of body) yield `${markup(piece)}\n`;
  yield CLOSING;
}
