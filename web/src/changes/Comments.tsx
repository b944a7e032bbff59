import { MessageSquare, Send, Trash2 } from "lucide-react";
import useSWR from "swr";
import { review } from "../api/review";
import type { Session } from "../api/types";
import { parseHunks } from "../text/hunks";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import { toast } from "../ui/toast";
import { type Draft, draftsOf, useDrafts } from "./drafts";
import { ALL_LINES, describePlace, follow } from "./lines";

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

/**
 * The comments with the numbers that their lines have now. One whose lines are gone has no number,
 * and quotes a few lines more instead. Lines from before the change never move.
 */
async function upToDate(session: string, drafts: Draft[]): Promise<Draft[]> {
  const moves = ({ line, side }: Draft) => line && side !== "old";
  const read = async (path: string) => {
    const { files } = await review.diff(session, { path, context: ALL_LINES });
    return [path, files.find((file) => file.path === path)] as const;
  };
  const files = new Map(
    await Promise.all([...new Set(drafts.filter(moves).map(({ path }) => path))].map(read)),
  );
  return drafts.map((draft) => {
    if (!moves(draft)) return draft;
    const quote = [...(draft.above ?? []).slice(0, 3).reverse(), draft.quote].join("\n");
    const lost = { ...draft, line: undefined, end_line: undefined, quote };
    return follow(draft, parseHunks(files.get(draft.path)?.patch ?? "")) ?? lost;
  });
}

function SendComments({ session }: { session: Session }) {
  const drafts = useDrafts(session.id);
  const key = ["comments", session.id, session.entry_count];
  const { data: places } = useSWR(key, () => upToDate(session.id, drafts), { dedupingInterval: 0 });
  const send = async (field: (name: string) => string) => {
    const comments = (await upToDate(session.id, drafts.filter(isWritten))).map(
      ({ path, side, line, end_line, quote, body }) => ({ path, side, line, end_line, quote, body }),
    );
    if (comments.length === 0) throw new Error("There is no comment left to send.");
    await review.comment(session.id, { comments, summary: field("summary") });
    draftsOf(session.id).remove(...drafts);
    toast(`Sent ${plural(comments.length, "comment")} to ${session.agent}`);
  };
  return (
    <FormDialog wide title="Send your comments as one message" action="Send" submit={send}>
      {drafts.map((draft) => (
        <CommentBox
          key={draft.key}
          session={session.id}
          draft={{ ...(places?.find(({ key }) => key === draft.key) ?? draft), body: draft.body }}
          detached
        />
      ))}
      <TextField label="About the work as a whole (optional)" name="summary" rows={2} />
    </FormDialog>
  );
}
