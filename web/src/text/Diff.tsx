import { memo, useState } from "react";
import { plural } from "../ui/format";
import { Highlighted, languageOf } from "./Code";
import { parseHunks } from "./hunks";

const signs = { add: "+", remove: "−", same: "", hunk: "", note: "" };

/** So many more lines appear with each click. */
const STEP = 400;

interface Props {
  path: string;
  diff: string;
  /** How many lines are shown at first. */
  preview: number;
}

export default memo(function Diff({ path, diff, preview }: Props) {
  const [limit, setLimit] = useState(preview);
  const lines = parseHunks(diff).filter((line) => line.key > 0 || line.kind !== "hunk");
  const hidden = lines.length - limit;
  const language = languageOf(path);
  return (
    <div className="diff">
      {lines.slice(0, limit).map(({ key, kind, text, before, after }) => (
        <div key={key} className={`diff-line ${kind}`}>
          <span className="diff-number">{after ?? before}</span>
          <span className="diff-sign">{signs[kind]}</span>
          <code>
            <Highlighted code={text} language={kind === "hunk" || kind === "note" ? undefined : language} />
          </code>
        </div>
      ))}
      {hidden > 0 && (
        <button type="button" className="more" onClick={() => setLimit(limit + STEP)}>
          Show {plural(Math.min(hidden, STEP), "more line")}
          {hidden > STEP && ` of ${hidden}`}
        </button>
      )}
    </div>
  );
});
