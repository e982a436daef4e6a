import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { loadScenarios } from "../src/sandbox/scenario/files.js";
import { runScenario } from "../src/sandbox/scenario/run.js";
import { contractChecker } from "./support/contracts.js";
import { freshDatabase } from "./support/database.js";

const database = await freshDatabase();
afterAll(() => database.close());

const paths = ["scenarios", "../docs/recipes.yml"].map((path) => fileURLToPath(new URL(path, import.meta.url)));
const { scenarios, errors } = loadScenarios(paths);

test("every scenario file can be read", () => expect(errors).toEqual([]));

test.each(scenarios.map((scenario) => [scenario.name, scenario]))("%s", async (_name, scenario) => {
  const contracts = contractChecker();
  expect(await runScenario(scenario, { database, onExchange: contracts.check })).toBeUndefined();
  expect(contracts.violations).toEqual([]);
});
