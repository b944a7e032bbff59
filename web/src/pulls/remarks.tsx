// What others wrote on a pull request. It is shown as plain text, so that what the user reads is what the agent gets.
import { MessagesSquare, Send } from "lucide-react";
import type { ReactNode } from "react";
import { type PullComment, pulls, usePullComments } from "../api/pulls";
import type { DiffLine } from "../text/hunks";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Choice, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import { toast } from "../ui/toast";
import "./pulls.css";

/** The line that a comment is shown under: the nearest that reads as the forge quotes it, or else that of its number. */
export function lineOf(
  { line, side, quote, outdated }: PullComment,
  lines: DiffLine[],
): DiffLine | undefined {
  if (!line || (outdated && !quote)) return undefined;
  const distance = ({ before, after }: DiffLine) =>
    Math.abs(((side === "old" ? before : after) || Infinity) - line);
  const fits = (candidate: DiffLine) =>
    quote ? candidate.text === quote && distance(candidate) < Infinity : distance(candidate) === 0;
  return lines.filter(fits).sort((a, b) => distance(a) - distance(b))[0];
}

const placeOf = ({ path, line }: PullComment) =>
  path ? `on ${path}${line ? `:${line}` : ""}` : "on the whole";

function Remark({
  comment,
  detached,
  children,
}: {
  comment: PullComment;
  detached?: boolean;
  children: ReactNode;
}) {
  const { author, body, quote, outdated } = comment;
  return (
    <section className="comment pull-remark card" aria-label={`Comment by ${author} ${placeOf(comment)}`}>
      <div className="row muted small">
        <span className="grow truncate">
          <strong>{author}</strong> {detached && placeOf(comment)}
        </span>
        {outdated && <span className="badge">outdated</span>}
        {children}
      </div>
      {detached && quote && <pre className="muted">{quote}</pre>}
      <p className="plain-text">{body}</p>
    </section>
  );
}

/** A comment in a diff. If it is detached it is not under its line, so it says where it belongs. */
export function LineRemark(props: { session: string; comment: PullComment; detached?: boolean }) {
  const { session, comment } = props;
  return (
    <Remark {...props}>
      {comment.sent ? (
        <span className="badge">sent</span>
      ) : (
        <Button
          variant="quiet"
          icon={Send}
          onClick={() => pulls.send(session, { digests: [comment.digest] })}
        >
          Send to the agent
        </Button>
      )}
    </Remark>
  );
}

/** Appears with the first comment that the agent has not had, wherever that is. */
export function RemarkBar({ session }: { session: string }) {
  const count = usePullComments(session).filter(({ sent }) => !sent).length;
  if (count === 0) return null;
  return (
    <div className="comment-bar row">
      <MessagesSquare className="muted" />
      <span className="grow">{plural(count, "new comment")} on the pull request</span>
      <Button icon={Send} onClick={() => openDialog(<SendRemarks session={session} />)}>
        Read and send…
      </Button>
    </div>
  );
}

export function SendRemarks({ session }: { session: string }) {
  const unsent = usePullComments(session).filter(({ sent }) => !sent);
  const send = async (field: (name: string) => string) => {
    const digests = unsent.map(({ digest }) => digest).filter(field);
    if (digests.length === 0) throw new Error("Choose at least one comment.");
    await pulls.send(session, { digests, note: field("note") });
    toast(`Sent ${plural(digests.length, "comment")} to the agent`);
  };
  return (
    <FormDialog wide title="Send the review to the agent" subject={session} action="Send" submit={send}>
      <p className="muted">Others wrote these. They go as quotations, in one message.</p>
      {unsent.map((comment) => (
        <Remark key={comment.digest} comment={comment} detached>
          <Choice name={comment.digest} label="Send" defaultChecked />
        </Remark>
      ))}
      <TextField label="Your own words (optional)" name="note" rows={2} />
    </FormDialog>
  );
}
