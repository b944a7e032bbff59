export interface DiffLine {
  /** Its position in the diff. */
  key: number;
  kind: "hunk" | "add" | "remove" | "same" | "note";
  text: string;
  /** Its numbers before and after the change, where it has them. */
  before?: number;
  after?: number;
}

/** Reads unified hunks without file headers. Lines have no numbers until a header gives them. */
export function parseHunks(diff: string): DiffLine[] {
  let next: { before: number; after: number } | undefined;
  const lines = diff === "" ? [] : diff.replace(/\n$/, "").split("\n");
  return lines.map((line, key): DiffLine => {
    if (line.startsWith("@@")) {
      const [, before, after] = line.match(/^@@ -(\d+)(?:,\d+)? \+(\d+)/) ?? [];
      next = before ? { before: Number(before), after: Number(after) } : undefined;
      return { key, kind: "hunk", text: line };
    }
    const text = line.slice(1);
    switch (line[0]) {
      case "+":
        return { key, kind: "add", text, after: next && next.after++ };
      case "-":
        return { key, kind: "remove", text, before: next && next.before++ };
      case " ":
      case undefined:
        return { key, kind: "same", text, before: next && next.before++, after: next && next.after++ };
      default:
        return { key, kind: "note", text: line };
    }
  });
}

export function countChanges(diff: string): { added: number; removed: number } {
  return { added: diff.match(/^\+/gm)?.length ?? 0, removed: diff.match(/^-/gm)?.length ?? 0 };
}
