import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Story } from "../../src/sandbox/scenario/story.js";
import { openStage } from "../../src/sandbox/stage.js";
import { fill, HOSTILE, PATHS, proposalOf, WORLD } from "../support/dashboard.js";

const SCREENS = {
  desk: { viewport: { width: 1280, height: 900 }, colorScheme: "light" },
  phone: { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
};
const TITLED = /^$|^\/(pulls|repos|protocols|proposals|friction)/;

let stage;
let browser;

beforeAll(async () => {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("There is no chromium on PATH. On Debian, run `apt-get install chromium`.");
  [stage, browser] = await Promise.all([openStage(), chromium.launch({ executablePath })]);
  await Story.begin(stage, WORLD);
  await fill(stage);
});

afterAll(() => Promise.all([browser?.close(), stage?.close()]));

async function open(screen) {
  const page = await (await browser.newContext(SCREENS[screen])).newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("console", (message) => {
    // Chromium logs a page's own status when that is no success. The tests check those.
    const ownStatus = message.location().url === page.url() && /status of 4\d\d/.test(message.text());
    if (message.type() === "error" && !ownStatus) faults.push(`${page.url()}: ${message.text()}`);
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`A dialog opened: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (!request.isNavigationRequest()) faults.push(`A page loaded ${request.url()}`);
  });

  const audit = async (name) => {
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    faults.push(...serious.map(({ id, nodes }) => `${name}: ${id} in ${nodes[0].html}`));
    if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) faults.push(`${name} is too wide`);
    if ((await page.locator("script, img, [onload], [onerror]").count()) > 0) faults.push(`${name} has foreign markup`);
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await page.screenshot({ path: join(folder, `${screen}${name.replace(/\W+/g, "-")}.png`), fullPage: true });
  };
  const press = async (name, role = "button") => {
    await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).first().click()]);
  };
  return { page, faults, audit, press };
}

test.each(Object.keys(SCREENS))("a member signs in and walks every page, on a %s", async (screen) => {
  const { page, faults, audit, press } = await open(screen);
  const home = `${stage.url}/accounts/acme`;
  await page.goto(`${home}/repos/app/pulls/3`);
  await audit("/sign-in");
  await press("Sign in with GitHub", "link");
  await press("ana");
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe(HOSTILE);
  expect(await page.evaluate("document.cookie")).toBe("");

  for (const path of PATHS) {
    expect([path, (await page.goto(home + path)).status()]).toEqual([path, 200]);
    if (TITLED.test(path)) expect(await page.locator("main").textContent(), path).toContain(HOSTILE);
    await audit(path || "/overview");
  }
  await page.goto(`${stage.url}/accounts`);
  await audit("/accounts");
  expect((await page.goto(`${home}/nowhere`)).status()).toBe(404);
  await audit("/nowhere");
  expect(faults).toEqual([]);
});

test("the forms work with no script", async () => {
  const { page, faults, audit, press } = await open("desk");
  await page.goto(stage.url);
  await press("Sign in with GitHub", "link");
  await press("bo");

  await press("Workbench", "link");
  const editor = page.getByLabel("as YAML");
  const faulty = `\n${proposalOf("wee").replace("max_lines", "max_line")}`;
  await editor.fill(faulty);
  await press("Check it");
  expect(await editor.inputValue()).toBe(faulty);
  expect(await page.locator(".banner").textContent()).toContain("max_lines");
  await audit("/workbench-errors");
  await editor.fill(proposalOf("wee"));
  await press("Propose it");
  await stage.settle();

  await page.goto(`${stage.url}/accounts/acme/repos/app/proposals/6`);
  await press("Oppose");
  await stage.settle();
  await press("Ledger", "link");
  await page.getByText("Kinds of entry").click();
  await page.getByLabel("vote", { exact: true }).check();
  await page.getByLabel("About").fill("app#6");
  await press("Filter");
  expect(await page.locator(".entry").allTextContents()).toEqual([expect.stringContaining("Opposed")]);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").click()]);
  expect(
    readFileSync(await download.path(), "utf8")
      .trim()
      .split("\r\n"),
  ).toEqual([expect.stringContaining("seq"), expect.stringContaining("Opposed")]);

  await press("Sign out");
  expect(await page.getByText("Sign in with GitHub").count()).toBe(1);
  expect(faults).toEqual([]);
});
