import Anser from "anser";

export interface Span {
  text: string;
  /** Classes of text.css. Colours come from the theme, so that they are readable on it. */
  className: string;
}

const ESC = "\u001b";
const BEL = "\u0007";
const notColour = new RegExp(`${ESC}(\\][^${BEL}${ESC}]*(${BEL}|${ESC}\\\\)?|[()][A-Z0-9]|[=>78])`, "g");

/** The lines that a terminal would be left with: a carriage return overwrites, as in a progress bar. */
export function outputLines(output: string): string[] {
  const lines = output.replace(notColour, "").trimEnd().split("\n");
  return lines.map((line) => line.split("\r").findLast((part) => part !== "") ?? "");
}

export function ansiSpans(text: string): Span[] {
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map((part) => ({
    text: part.content,
    className: [part.fg?.replace("bright-", ""), ...part.decorations.map((name) => `ansi-${name}`)]
      .filter(Boolean)
      .join(" "),
  }));
}
