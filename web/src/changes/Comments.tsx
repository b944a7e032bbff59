import { MessageSquare, Send, Trash2 } from "lucide-react";
import { review } from "../api/review";
import type { Session } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { FormDialog } from "../ui/FormDialog";
import { TextField } from "../ui/fields";
import { plural } from "../ui/format";
import { toast } from "../ui/toast";
import { type Draft, draftsOf, useDrafts } from "./drafts";
import { describePlace } from "./lines";

interface BoxProps {
  session: string;
  draft: Draft;
  /** It is not under its line, so it has to say where it belongs. */
  detached?: boolean;
}

export function CommentBox({ session, draft, detached }: BoxProps) {
  const drafts = draftsOf(session);
  const place = describePlace(draft);
  return (
    <div className="comment card">
      <div className="row muted small">
        <span className="grow truncate">{detached ? `${draft.path}, ${place}` : `On ${place}`}</span>
        <IconButton icon={Trash2} label="Delete this comment" onClick={() => drafts.remove(draft)} />
      </div>
      {detached && draft.quote && <pre className="muted">{draft.quote}</pre>}
      <textarea
        aria-label={`Comment on ${draft.path}, ${place}`}
        placeholder="What should change?"
        // biome-ignore lint/a11y/noAutofocus: an empty one was opened just now, to be written in
        autoFocus={!draft.body}
        value={draft.body}
        onChange={(event) => drafts.change(draft.key, { body: event.target.value })}
        onKeyDown={(event) => event.key === "Escape" && !draft.body && drafts.remove(draft)}
      />
    </div>
  );
}

const isWritten = ({ body }: Draft) => body.trim() !== "";

/** Appears with the first comment, and sends them all. */
export function CommentBar({ session }: { session: Session }) {
  const count = useDrafts(session.id).filter(isWritten).length;
  if (count === 0) return null;
  return (
    <div className="comment-bar row">
      <MessageSquare className="muted" />
      <span className="grow">{plural(count, "comment")}, not sent yet</span>
      <Button variant="primary" icon={Send} onClick={() => openDialog(<SendComments session={session} />)}>
        Send to {session.agent}…
      </Button>
    </div>
  );
}

function SendComments({ session }: { session: Session }) {
  const drafts = useDrafts(session.id);
  const send = async (field: (name: string) => string) => {
    const comments = drafts.filter(isWritten).map(({ key: _, ...comment }) => comment);
    if (comments.length === 0) throw new Error("There is no comment left to send.");
    await review.comment(session.id, { comments, summary: field("summary") });
    draftsOf(session.id).remove(...drafts);
    toast(`Sent ${plural(comments.length, "comment")} to ${session.agent}`);
  };
  return (
    <FormDialog wide title="Send your comments as one message" action="Send" submit={send}>
      {drafts.map((draft) => (
        <CommentBox key={draft.key} session={session.id} draft={draft} detached />
      ))}
      <TextField label="About the work as a whole (optional)" name="summary" rows={2} />
    </FormDialog>
  );
}
