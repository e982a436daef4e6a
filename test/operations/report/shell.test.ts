import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { jsx } from "hono/jsx";
import { expect, test } from "vitest";
import { htmlReport, streamHtmlReport } from "../../../src/operations/report/shell.js";

const SHELL = { title: "</title><script>", style: "p { color: red; }" };
const BODY = [jsx("p", {}, "<img src=x>"), "<script>"];

test("people's text stays text, and the policy allows only the report's own style", () => {
  const page = htmlReport(SHELL, BODY);
  expect(page).toContain("<p>&lt;img src=x&gt;</p>&lt;script&gt;");
  expect(page).not.toContain("<script");
  const style = /<style>(.*)<\/style>/s.exec(page)?.[1] ?? "";
  expect(style).toContain(SHELL.style);
  expect(page).toContain(`style-src 'sha256-${createHash("sha256").update(style).digest("base64")}'`);
});

test("a streamed report is the same file", async () => {
  async function* body() {
    yield BODY;
  }
  expect(await text(streamHtmlReport(SHELL, body()))).toBe(htmlReport(SHELL, BODY));
});
