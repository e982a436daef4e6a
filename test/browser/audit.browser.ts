import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Story } from "../../src/sandbox/scenario/story.js";
import { openStage } from "../../src/sandbox/stage.js";
import { AUDITED, fillAudit } from "../support/audit.js";
import { expectAccessible, expectToFit, press, signIn, useChromium } from "../support/chromium.js";
import { HOSTILE } from "../support/dashboard.js";

const newPage = useChromium();

test("an auditor filters the audit, downloads it, and opens the file", async () => {
  const stage = await openStage();
  onTestFinished(() => stage.close());
  const story = await Story.begin(stage, AUDITED);
  await fillAudit({ github: stage.github, story, play: story.play.bind(story) });
  const page = await signIn(await newPage(), stage.url, "ida");
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(stage.url);
  expect(await page.locator("nav a").allTextContents()).toEqual(["Audit"]);
  await expectAccessible(page, "/audit as an auditor");

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download HTML").click()]);
  const file = join(process.env.SCREENSHOTS ?? `${await download.path()}-copy`, "audit.html");
  await download.saveAs(file);
  await page.getByLabel("Only exceptions").check();
  await press(page, "Filter");
  expect(await page.locator(".changes .badge").allTextContents()).toEqual([
    "waiver",
    "emergency",
    "bypass",
    "bypass",
    "bypass",
  ]);

  await page.goto(pathToFileURL(file).href);
  expect(await page.locator("main").textContent()).toContain(HOSTILE);
  expect([await page.locator("script, img").count(), await page.locator("#unfinished").isVisible()]).toEqual([
    0,
    false,
  ]);
  await expectToFit(page, "audit report");
  await page.setContent(readFileSync(file, "utf8").split("</tbody>").slice(0, -1).join("</tbody>"));
  expect(await page.locator("#unfinished").isVisible()).toBe(true);
  expect(faults).toEqual([]);
});
