import { expect, test } from "vitest";
import { compact, cost, duration, relative } from "./format";

test("an unknown cost is not zero, and a small one is not free", () => {
  expect([null, 0, 0.002, 12.345].map(cost)).toEqual(["cost unknown", "$0.00", "<$0.01", "$12.35"]);
});

test("durations and counts are short", () => {
  expect([812, 59_999, 61_000, 3_720_000].map(duration)).toEqual(["0.8s", "59s", "1m 1s", "1h 2m"]);
  expect([999, 12_345, 999_999].map(compact)).toEqual(["999", "12.3k", "1M"]);
});

test("only a path inside the folder is shortened", () => {
  expect(["/a/b/c", "/a/bc"].map((path) => relative(path, "/a/b"))).toEqual(["c", "/a/bc"]);
});
