import { expect, test } from "vitest";
import { parseHunks } from "../text/hunks";
import { anchorOf, placeOf, sideBySide } from "./lines";
import { treeRows } from "./tree";

test("a tree has folders first, and a chain of folders on one row", () => {
  const rows = treeRows(["z.md", "src/cart/b.ts", "src/cart/a.ts", "src/cart/ui/c.ts", "a", "a/b"]);
  expect(rows.map(({ depth, name }) => `${depth} ${name}`)).toEqual([
    "0 a",
    "1 b",
    "0 src/cart",
    "1 ui",
    "2 c.ts",
    "1 a.ts",
    "1 b.ts",
    "0 a",
    "0 z.md",
  ]);
});

test("removed lines stand beside the added ones that follow them, and no others", () => {
  const rows = sideBySide(parseHunks("-a\n-b\n+A\n c\n+D\n-e\n+E\n+F\n"));
  expect(rows.map((row) => row.map((line) => line?.text ?? "_").join(""))).toEqual([
    "aA",
    "b_",
    "cc",
    "_D",
    "eE",
    "_F",
  ]);
});

test("a comment follows its line, and never moves to another", () => {
  const comment = {
    path: "f",
    body: "Why?",
    ...placeOf(parseHunks("@@ -0,0 +1,3 @@\n+x\n+y\n+z\n"), "new", 2, 1),
  };
  expect(comment).toMatchObject({ line: 1, end_line: 2, quote: "x\ny" });
  expect(anchorOf(comment, parseHunks("@@ -0,0 +1,3 @@\n+new\n+x\n+y\n"))?.after).toBe(3);
  expect(anchorOf(comment, parseHunks("@@ -1 +1,2 @@\n-y\n+x\n+changed\n"))).toBeUndefined();
});
