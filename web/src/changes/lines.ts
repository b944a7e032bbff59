// Where the lines of a patch go, and which of them a comment belongs to.
import type { LineComment } from "../api/review";
import type { DiffLine } from "../text/hunks";

export type Side = "old" | "new";

export const numberOn = (side: Side, line: DiffLine) => (side === "old" ? line.before : line.after);

/** Puts each run of removed lines beside the added ones that follow it. */
export function sideBySide(lines: DiffLine[]): [DiffLine | undefined, DiffLine | undefined][] {
  const rows: [DiffLine | undefined, DiffLine | undefined][] = [];
  let unpaired = 0; // the first row that has only an old side
  for (const line of lines) {
    const partner = rows[unpaired];
    if (line.kind === "remove") rows.push([line, undefined]);
    else if (line.kind === "add" && partner) {
      partner[1] = line;
      unpaired++;
    } else unpaired = rows.push([line.kind === "add" ? undefined : line, line]);
  }
  return rows;
}

/**
 * The line that a comment is shown under. The agent may have edited the file since it was written,
 * so that is the nearest line that still reads the same, if there is one.
 */
export function anchorOf(comment: LineComment, lines: DiffLine[]): DiffLine | undefined {
  const { side = "new", line, end_line = line, quote = "" } = comment;
  if (!end_line) return undefined;
  const text = quote.split("\n").at(-1);
  const distance = (candidate: DiffLine) => Math.abs((numberOn(side, candidate) ?? 0) - end_line);
  return lines
    .filter((candidate) => candidate.text === text && numberOn(side, candidate))
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** The place of a comment on the lines from one number to another. */
export function placeOf(lines: DiffLine[], side: Side, from: number, to = from) {
  const [line, last] = [Math.min(from, to), Math.max(from, to)];
  const quoted = lines.filter((candidate) => {
    const number = numberOn(side, candidate) ?? 0;
    return number >= line && number <= last;
  });
  return {
    side,
    line,
    end_line: last > line ? last : undefined,
    quote: quoted.map(({ text }) => text).join("\n"),
  };
}

export function describePlace({ line, end_line, side }: LineComment): string {
  if (!line) return "the whole file";
  return `${side === "old" ? "old " : ""}${end_line ? `lines ${line}–${end_line}` : `line ${line}`}`;
}
