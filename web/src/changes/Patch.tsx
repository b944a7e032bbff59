import { Fragment, type MouseEvent, memo, useMemo, useState } from "react";
import { usePullComments } from "../api/pulls";
import { LineRemark, lineOf } from "../pulls/remarks";
import { Highlighted, languageOf } from "../text/Code";
import { type DiffLine, parseHunks } from "../text/hunks";
import { plural } from "../ui/format";
import { CommentBox } from "./Comments";
import { draftsOf, useDrafts } from "./drafts";
import { anchorOf, follow, numberOn, placeOf, type Side, sideBySide } from "./lines";

/** So many rows are shown at first, and so many more with each click. */
const STEP = 400;
/** A minified file's one line stops here. */
const LONGEST_LINE = 4000;

interface Props {
  session: string;
  path: string;
  patch: string;
  split: boolean;
}

/** A file's hunks, with the comments on them. A click on a line's number adds one. */
export const Patch = memo(function Patch({ session, path, patch, split }: Props) {
  const [limit, setLimit] = useState(STEP);
  const lines = useMemo(() => parseHunks(patch), [patch]);
  const rows = useMemo(() => (split ? sideBySide(lines) : lines.map((line) => [line])), [lines, split]);
  const shown = rows.slice(0, limit);
  const drafts = useDrafts(session)
    .filter((draft) => draft.path === path)
    .map((draft) => {
      const followed = follow(draft, lines);
      return { draft: followed ?? draft, anchor: followed && anchorOf(followed, lines) };
    });
  const remarks = usePullComments(session)
    .filter((comment) => comment.path === path)
    .map((comment) => ({ comment, anchor: lineOf(comment, lines) }));

  /** The comments that belong under a row or, without one, those whose line is not shown. */
  const commentsAt = (row?: (DiffLine | undefined)[]) => {
    const belongs = ({ anchor }: { anchor?: DiffLine }) =>
      row ? anchor && row.includes(anchor) : !anchor || !shown.some((other) => other.includes(anchor));
    return [
      ...remarks
        .filter(belongs)
        .map(({ comment }) => (
          <LineRemark key={comment.id} session={session} comment={comment} detached={!row} />
        )),
      ...drafts
        .filter(belongs)
        .map(({ draft }) => (
          <CommentBox
            key={draft.key}
            session={session}
            draft={draft}
            detached={!row && Boolean(draft.line)}
          />
        )),
    ];
  };

  return (
    <div className="diff patch">
      {commentsAt()}
      {shown.map((row) => {
        const [old, now] = row;
        const cell = { session, path, lines };
        return (
          <Fragment key={(old ?? now)?.key}>
            {!split || old?.kind === "hunk" || old?.kind === "note" ? (
              <Line {...cell} line={old} />
            ) : (
              <div className="diff-pair">
                <Line {...cell} line={old} only="old" />
                <Line {...cell} line={now} only="new" />
              </div>
            )}
            {commentsAt(row)}
          </Fragment>
        );
      })}
      {rows.length > limit && (
        <button type="button" className="more" onClick={() => setLimit(limit + STEP)}>
          Show more of the {plural(rows.length - limit, "line")} that follow
        </button>
      )}
    </div>
  );
});

interface LineProps extends Pick<Props, "session" | "path"> {
  lines: DiffLine[];
  line?: DiffLine;
  /** The side of a split view that it is on. */
  only?: Side;
}

const Line = memo(function Line({ session, path, lines, line, only }: LineProps) {
  if (!line) return <div className="diff-line absent" />;
  const side = only ?? (line.kind === "remove" ? "old" : "new");
  const number = numberOn(side, line);
  if (!number) {
    return (
      <div className={`diff-line ${line.kind}`}>
        <code>{line.text}</code>
      </div>
    );
  }

  const comment = ({ shiftKey }: MouseEvent) => {
    const drafts = draftsOf(session);
    const last = drafts.all().at(-1);
    if (shiftKey && last?.line && last.path === path && last.side === side) {
      drafts.change(last.key, placeOf(lines, side, follow(last, lines)?.line ?? last.line, number));
    } else drafts.add({ path, ...placeOf(lines, side, number) });
  };
  return (
    <div className={`diff-line ${line.kind}`}>
      <button
        type="button"
        className="diff-numbers"
        aria-label={`Comment on ${side === "old" ? "old " : ""}line ${number}`}
        onClick={comment}
      >
        {only !== "new" && <span className={only ? undefined : "wide-only"}>{line.before}</span>}
        {only !== "old" && <span>{line.after}</span>}
      </button>
      <span className="diff-sign">{line.kind === "add" ? "+" : line.kind === "remove" ? "−" : ""}</span>
      <code>
        <Highlighted code={line.text.slice(0, LONGEST_LINE)} language={languageOf(path)} />
        {line.text.length > LONGEST_LINE && (
          <span className="muted"> … {plural(line.text.length - LONGEST_LINE, "more character")}</span>
        )}
      </code>
    </div>
  );
});
