import { AxeBuilder } from "@axe-core/playwright";
import { chromium } from "playwright-core";
import { test } from "vitest";
import { Story } from "../../src/sandbox/scenario/story.js";
import { openStage } from "../../src/sandbox/stage.js";
import { adoption, fillProposals, WORLD } from "../support/proposals.js";

test("shots", async () => {
  const [stage, browser] = await Promise.all([openStage(), chromium.launch({ executablePath: "/usr/bin/chromium" })]);
  await Story.begin(stage, WORLD);
  const i = await fillProposals(stage);
  stage.github.comment({ by: "ana", issue: i.amendment, body: "/relic approve" });
  stage.github.comment({ by: "cy", issue: i.amendment, body: "/relic oppose It would hold every release" });
  await stage.advance(2000);
  const paths = {
    protocol: "/protocols/small",
    adoption: `/repos/app/proposals/${i.open.number}`,
    amend: `/repos/app/proposals/${i.amendment.number}`,
    retire: `/repos/app/proposals/${i.retirement.number}`,
    bench: "/workbench?amend=small",
  };
  const sheet = await (await browser.newContext()).newPage();
  for (const login of ["root", "ana", "eve"]) {
    const page = await (await browser.newContext()).newPage();
    const press = (name, role = "button") =>
      Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).first().click()]);
    await page.goto(`${stage.url}/accounts/acme`);
    await press("Sign in with GitHub", "link");
    await press(login);
    const shots = { 1280: [], 375: [] };
    for (const [name, path] of Object.entries(paths)) {
      await page.goto(`${stage.url}/accounts/acme${name === "bench" && login !== "ana" ? "/workbench" : path}`);
      if (name === "bench" && login !== "eve") {
        if (login === "root") await page.getByLabel("Repository").selectOption("app");
        await press("Check it");
      }
      for (const width of [1280, 375]) {
        await page.setViewportSize({ width, height: 800 });
        if (await page.evaluate("document.documentElement.scrollWidth > innerWidth"))
          console.log("WIDE", login, name, width);
        shots[width].push((await page.screenshot({ fullPage: true })).toString("base64"));
      }
      if (login === "root" && /amend|bench/.test(name))
        console.log(
          name,
          (await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze()).violations.map(
            (v) => v.id + v.impact,
          ),
        );
    }
    for (const width of [1280, 375]) {
      await sheet.setViewportSize({ width: 1980, height: 800 });
      await sheet.setContent(
        `<body style="margin:0;display:flex;flex-wrap:wrap;gap:6px;align-items:start">${shots[width].map((b) => `<img width=${width > 400 ? 650 : 375} src="data:image/png;base64,${b}">`).join("")}`,
      );
      await sheet.screenshot({ path: `/tmp/team/proposals-shots/${login}-${width}.png`, fullPage: true });
    }
  }
  await browser.close();
  await stage.close();
});
