import type { Entry } from "../api/types";

type ByIndex = Record<number, Entry>;

/**
 * The unbroken run of entries around an index. What the stream holds is never older than a page
 * that was fetched, so it wins.
 */
export function runAround(index: number, streamed: ByIndex, fetched: ByIndex): Entry[] {
  const at = (i: number) => streamed[i] ?? fetched[i];
  if (!at(index)) return [];
  let first = index;
  while (at(first - 1)) first--;
  const run: Entry[] = [];
  for (let entry = at(first); entry; entry = at(entry.index + 1)) run.push(entry);
  return run;
}

export function textOf(entry: Entry): string {
  return entry.chunks?.join("") ?? entry.content ?? entry.output ?? "";
}

export function isPending(entry: Entry): boolean {
  return entry.type === "approval_request" && !entry.decision && !entry.undone;
}
