import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { bounds, daysOf, everyDay } from "./period";

// Its clocks go forward at midnight, so that 6 September 2026 begins at 01:00.
beforeAll(() => void vi.stubEnv("TZ", "America/Santiago"));
afterAll(() => void vi.unstubAllEnvs());

test("days begin in the user's time zone, also when its clocks change", () => {
  expect(bounds("2", new Date("2026-09-07T02:00Z"))).toEqual({
    since: "2026-09-05T04:00:00.000Z",
    until: "2026-09-07T03:00:00.000Z",
  });
  expect(everyDay("2026-09-05", "2026-09-07", 9)).toEqual(["2026-09-05", "2026-09-06", "2026-09-07"]);
});

test.each([
  ["2026-03-01..", { first: "2026-03-01" }],
  ["2026-03-09..2026-03-01", { first: "2026-03-01", last: "2026-03-09" }],
  ["2026-02-30..2026-13-01", {}],
  ["all", {}],
  ["0", {}],
])("the period %s", (period, days) => expect(daysOf(period)).toEqual(days));
