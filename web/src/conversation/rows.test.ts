import { expect, test } from "vitest";
import type { Entry } from "../api/types";
import { layOut, nest, type Toggled } from "./rows";
import { runAround } from "./window";

type Fields = Partial<Entry> & Pick<Entry, "type">;

const numbered = (all: Fields[]): Entry[] => all.map((fields, index) => ({ index, time: "", ...fields }));
const call = (id: string, more: Partial<Entry> = {}): Fields => ({
  type: "tool_use",
  tool_use_id: id,
  action: "read",
  ...more,
});
const result = (id: string): Fields => ({ type: "tool_result", tool_use_id: id });
const said: Fields = { type: "assistant" };
const sixReads = [..."abcdef"].map((id) => call(id));

/** The rows' keys, indented by their depth. */
function outline(all: Fields[], view: { live?: boolean; linked?: number; toggled?: Toggled } = {}): string[] {
  const rows = layOut(nest(numbered(all)), { live: false, toggled: {}, ...view });
  return rows.map(({ key, depth }) => " ".repeat(depth) + key);
}

test("a call, its permission and its result are one row, also when calls overlap", () => {
  const allowed: Fields = { type: "approval_request", kind: "command", tool_use_id: "a", decision: "allow" };
  const items = nest(numbered([call("a"), call("b"), allowed, result("b"), result("a")]));
  expect(items.map(({ entry, approval, result }) => [entry.index, approval?.index, result?.index])).toEqual([
    [0, 2, 4],
    [1, undefined, 3],
  ]);
});

test("a question stands for the tool call that asked it", () => {
  const answered: Fields = {
    type: "approval_request",
    kind: "question",
    tool_use_id: "q",
    decision: "allow",
  };
  expect(outline([call("q"), answered, result("q"), said])).toEqual(["1", "3"]);
});

test("what belongs to a call on an earlier page is still shown", () => {
  expect(outline([result("earlier"), { ...said, parent_id: "earlier" }])).toEqual(["0", "1"]);
});

test("a sub-agent is open while it works, and folds when it is done", () => {
  const working = [call("s", { action: "agent" }), { ...said, parent_id: "s" }, said];
  expect(outline(working, { live: true })).toEqual(["0", " 1", "2"]);
  expect(outline([...working, result("s")], { live: true })).toEqual(["0", "2"]);
});

test("a long run folds, but for its latest steps while it grows", () => {
  expect(outline([...sixReads.slice(0, 4), said])).toEqual(["0", "1", "2", "3", "4"]);
  expect(outline([...sixReads, said], { live: true })).toEqual(["run 0", "6"]);
  expect(outline(sixReads, { live: true })).toEqual(["run 0", "4", "5"]);
});

test("no fold hides the linked entry, or a step that the reader opened", () => {
  const unfolded = ["run 0", " 0", " 1", " 2", " 3", " 4", " 5"];
  expect(outline([...sixReads, result("c")], { linked: 6 })).toEqual(unfolded);
  expect(outline(sixReads, { toggled: { 2: true } })).toEqual(unfolded);
});

test("the window is an unbroken run, in which the stream's entries win", () => {
  const at = (content: string, ...indexes: number[]) =>
    Object.fromEntries(indexes.map((index) => [index, { ...said, time: "", index, content }]));
  const window = (index: number) =>
    runAround(index, at("new", 1, 8, 9), at("old", 0, 1, 2, 7)).map(
      (entry) => `${entry.index} ${entry.content}`,
    );
  expect(window(9)).toEqual(["7 old", "8 new", "9 new"]);
  expect(window(1)).toEqual(["0 old", "1 new", "2 old"]);
  expect(window(5)).toEqual([]);
});
