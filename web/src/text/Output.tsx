import { createElement, memo, useState } from "react";
import { plural } from "../ui/format";
import { ansiSpans, outputLines } from "./ansi";

/** Output with more changes of colour than this is shown plain. */
const MAX_SPANS = 1500;
/** A preview of one endless line stops here. */
const PREVIEW_CHARACTERS = 1500;

interface Props {
  text: string;
  /** How many lines are shown until the reader asks for all. */
  preview: number;
  /** Which end the preview shows: a command's verdict is at its end. */
  from?: "start" | "end";
  /** It begins with all of it shown. */
  unfolded?: boolean;
  /** It stands alone, as a card. */
  boxed?: boolean;
}

/** A program's output, with its ANSI colours. */
export const Output = memo(function Output({ text, preview, from = "end", unfolded, boxed }: Props) {
  const [whole, setWhole] = useState(unfolded);
  const lines = outputLines(text);
  const all = lines.join("\n");
  const part =
    from === "end"
      ? lines.slice(-preview).join("\n").slice(-PREVIEW_CHARACTERS)
      : lines.slice(0, preview).join("\n").slice(0, PREVIEW_CHARACTERS);

  const spans = ansiSpans(whole ? all : part).map(({ text, className }, _, { length }) =>
    className && length <= MAX_SPANS ? createElement("span", { className }, text) : text,
  );
  const toggle = part !== all && (
    <button type="button" className="more" onClick={() => setWhole(!whole)}>
      {whole ? "Show less" : lines.length > preview ? `Show all ${plural(lines.length, "line")}` : "Show all"}
    </button>
  );
  return (
    <div className={boxed ? "output card rows" : "output"}>
      {from === "end" && toggle}
      {spans.length > MAX_SPANS ? <pre>{spans.join("")}</pre> : createElement("pre", null, ...spans)}
      {from === "start" && toggle}
    </div>
  );
});
