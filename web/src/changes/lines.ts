// Where the lines of a patch go, and which of them a comment belongs to.
import type { LineComment } from "../api/review";
import type { DiffLine } from "../text/hunks";

/** The context of a patch that has the whole file. */
export const ALL_LINES = 100_000;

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

/** What tells a comment's lines from others that read the same, such as any "}". */
export interface Surroundings {
  /** The lines next to them, the nearest first. */
  above?: string[];
  below?: string[];
  /** The best likeness that other lines had when it was written. A match has to beat that. */
  rival?: number;
}

type Place = Pick<LineComment, "side" | "line" | "end_line" | "quote"> & Surroundings;

const AROUND = 6;

function textOn(side: Side, lines: DiffLine[]): Map<number, string> {
  return new Map(
    lines.flatMap((line) => (numberOn(side, line) ? [[numberOn(side, line) ?? 0, line.text]] : [])),
  );
}

const hasWords = (text: string) => /[\p{L}\p{N}]/u.test(text);

/** Each place that has the quote, with how much is alike around it. What is above counts most, as it says what a "}" closes. */
function matches({ quote = "", above = [], below = [] }: Place, text: Map<number, string>) {
  const quoted = quote.split("\n");
  const alike = (around: string[], from: number, step: number) => {
    const differs = around.findIndex((line, i) => text.get(from + i * step) !== line);
    return around.slice(0, differs < 0 ? undefined : differs).filter(hasWords).length;
  };
  return [...text.keys()]
    .filter((line) => quoted.every((wanted, i) => text.get(line + i) === wanted))
    .map((line) => ({
      line,
      likeness: alike(above, line - 1, -1) * (AROUND + 1) + alike(below, line + quoted.length, 1),
    }));
}

/** The place of a comment on the lines from one number to another. */
export function placeOf(lines: DiffLine[], side: Side, from: number, to = from): Place {
  const [line, last] = [Math.min(from, to), Math.max(from, to)];
  const text = textOn(side, lines);
  const run = (first: number, step: number, most: number) => {
    const found: string[] = [];
    for (let at = first; found.length < most && text.has(at); at += step) found.push(text.get(at) ?? "");
    return found;
  };
  const place = {
    side,
    line,
    end_line: last > line ? last : undefined,
    quote: run(line, 1, last - line + 1).join("\n"), // a range over two hunks is known by its start
    above: run(line - 1, -1, AROUND),
    below: run(last + 1, 1, AROUND),
  };
  const all = matches(place, text);
  const own = all.find((match) => match.line === line)?.likeness ?? 0;
  const rivals = all.filter((match) => match.line !== line).map(({ likeness }) => likeness);
  // Lines without a word are never known by themselves. Among exact twins, the nearest has to do.
  return { ...place, rival: Math.min(own - 1, Math.max(hasWords(place.quote) ? -1 : 0, ...rivals)) };
}

/** A comment with the numbers that its lines have in a patch, or nothing if they are not there. */
export function follow<T extends Place>(comment: T, lines: DiffLine[]): T | undefined {
  const { side = "new", line, end_line, rival = -1 } = comment;
  if (!line) return comment;
  const [best] = matches(comment, textOn(side, lines))
    .filter(({ likeness }) => likeness > rival)
    .sort((a, b) => b.likeness - a.likeness || Math.abs(a.line - line) - Math.abs(b.line - line));
  return best && { ...comment, line: best.line, end_line: end_line && end_line + best.line - line };
}

/** The line that a comment is shown under. */
export function anchorOf({ side = "new", line, end_line = line }: Place, lines: DiffLine[]) {
  return end_line ? lines.find((candidate) => numberOn(side, candidate) === end_line) : undefined;
}

export function describePlace({ line, end_line, side, quote }: LineComment): string {
  if (!line) return quote ? "lines that have changed since" : "the whole file";
  return `${side === "old" ? "old " : ""}${end_line ? `lines ${line}–${end_line}` : `line ${line}`}`;
}
