import { expect, test } from "vitest";
import { costOf, ticks } from "./measures";

test("what has no price is unknown, beside what has one", () => {
  const totals = [
    { cost_usd: 0, priced_usd: 0 },
    { cost_usd: null, priced_usd: 0 },
    { cost_usd: null, priced_usd: 1.5 },
  ];
  expect(totals.map(costOf)).toEqual(["$0.00", "unknown", "$1.50 + unknown"]);
});

test.each([
  [0, [0, 1]],
  [0.006, [0, 0.002, 0.004, 0.006]],
  [37, [0, 10, 20, 30, 40]],
  [41, [0, 20, 40, 60]],
  [9e8, [0, 5e8, 1e9]],
])("the scale for %d", (most, scale) => expect(ticks(most)).toEqual(scale));
