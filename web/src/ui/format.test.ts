import { expect, test } from "vitest";
import { withoutAdvice } from "./Explained";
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

test.each([
  [
    "it is gone; to make it again, run `agentd worktree remake a`\nNothing was changed.",
    "it is gone.\nNothing was changed.",
  ],
  ["It failed. Run it again with `agentd worktree setup a`.", "It failed."],
  ["it is locked; run `git worktree unlock`", "it is locked; run `git worktree unlock`"],
  ["`agentd task done t1` accepts it", "`agentd task done t1` accepts it"],
])("without its advice, %j", (text, want) => expect(withoutAdvice(text)).toBe(want));
