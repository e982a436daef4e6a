import { expect, test } from "vitest";
import { Budget } from "../../src/github/budget.js";

const HOUR = 3_600_000;

test.each([1, 12, 60, 5000])("under a quota of %i, bulk work runs up no debt that outlasts the hour", async (limit) => {
  const debts = [];
  const take = async (_key, { intervalMs, burst }) => {
    debts.push(intervalMs * burst);
    return null;
  };
  const budget = new Budget("1", { take }, () => HOUR);
  budget.observe("core", { "x-ratelimit-limit": limit, "x-ratelimit-remaining": 0, "x-ratelimit-reset": 1 });
  await budget.admit({ lane: "bulk", resource: "core", write: undefined, points: 1 });
  expect(debts).toHaveLength(1);
  expect(debts[0]).toBeLessThan(HOUR / 5);
});
