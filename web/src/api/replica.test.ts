import { immutableJSONPatch, type JSONPatchOperation } from "immutable-json-patch";
import { expect, test } from "vitest";
import { Replica } from "./replica";

const operations: JSONPatchOperation[] = [
  { op: "add", path: "/session", value: { activity: "" } },
  { op: "add", path: "/entries", value: { 41: { chunks: ["a"] } } },
  { op: "add", path: "/entries/41/chunks/-", value: "b" },
  { op: "add", path: "/entries/42", value: { content: "c" } },
  { op: "replace", path: "/session/activity", value: "Writing" },
  { op: "add", path: "/entries/a~1b", value: {} },
  { op: "remove", path: "/entries/41" },
  { op: "add", path: "/entries", value: {} },
  { op: "add", path: "/entries/0", value: {} },
  { op: "add", path: "/output", value: ["a"] },
  { op: "add", path: "/output/-", value: "b" },
  { op: "remove", path: "/output/0" },
];

test("whenever it is read, it is what the patches so far give, and stays so", () => {
  for (let reads = 0; reads < 2 ** operations.length; reads++) {
    const replica = new Replica<unknown>();
    const seen = structuredClone(operations).flatMap((operation, i) => {
      replica.apply(operation);
      return reads & (1 << i) ? [{ doc: replica.read(), applied: i + 1 }] : [];
    });
    for (const { doc, applied } of seen)
      expect(doc).toEqual(immutableJSONPatch({}, operations.slice(0, applied)));
  }
});
