import { expect, test } from "vitest";
import { parseHunks } from "../text/hunks";
import { follow, placeOf, sideBySide } from "./lines";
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

/** A new file, with "|" between its lines. */
const file = (text: string) => parseHunks(`@@ -0,0 +1 @@\n+${text.replaceAll("|", "\n+")}\n`);

test("a range follows its lines, and never moves to others", () => {
  const comment = placeOf(file("x|y|z"), "new", 2, 1);
  expect(comment).toMatchObject({ line: 1, end_line: 2, quote: "x\ny" });
  expect(follow(comment, file("new|x|y"))).toMatchObject({ line: 2, end_line: 3 });
  expect(follow(comment, file("x|changed|y"))).toBeUndefined();
});

test.each([
  ["nothing changed", "f() {|a|}|g() {|b|}", 3],
  ["another function took its number", "e() {|c|}|f() {|a|}|g() {|b|}", 6],
  ["a function came after it", "f() {|a|}|e() {|c|}|g() {|b|}", 3],
  ["its function grew", "f() {|a|more|}|g() {|b|}", 4],
  ["its function is gone", "g() {|b|}", undefined],
])('a comment on a "}", when %s', (_, now, line) => {
  const comment = placeOf(file("f() {|a|}|g() {|b|}"), "new", 3);
  expect(follow(comment, file(now))?.line).toBe(line);
});
