import useSWR, { mutate } from "swr";
import { navigate } from "wouter/use-browser-location";
import { review } from "../api/review";
import type { Entry, Session } from "../api/types";
import { AgentRadios } from "../session/AgentRadios";
import { sessionPath } from "../session/sessions";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Radios } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { useWorktree } from "../worktrees/queries";
import { rewindsKey } from "./undo";

interface Props {
  session: Session;
  /** A user's message. */
  entry: Entry;
}

const parts = [
  { value: "both", label: "Files and conversation", hint: "As if this message had never been sent" },
  { value: "files", label: "Files only", hint: "The agent still remembers its changes" },
  { value: "conversation", label: "Conversation only", hint: "The agent forgets, and the files stay" },
];

export function Rewind({ session, entry }: Props) {
  const head = useWorktree(session)?.head;
  const { data: turns } = useSWR(["checkpoints", session.id], () => review.checkpoints(session.id));
  const then = turns?.find(({ index }) => index === entry.index)?.before.head;

  const rewind = async (field: (name: string) => string) => {
    const part = field("part");
    await review.rewind(session.id, {
      index: entry.index,
      files: part !== "conversation",
      conversation: part !== "files",
    });
    await mutate(rewindsKey(session));
  };
  return (
    <FormDialog title="Rewind to before this message" action="Rewind" submit={rewind}>
      <Quote entry={entry} />
      <Radios label="What to rewind" name="part" options={session.project_id ? parts : parts.slice(-1)} />
      {head && then && head !== then && (
        <Notice tone="warn">
          Commits were made since. They stay on the branch, so restored files show as uncommitted changes.
        </Notice>
      )}
      <p className="muted">Commits and ignored files are left alone. You can undo a rewind.</p>
    </FormDialog>
  );
}

export function Fork({ session, entry }: Props) {
  const fork = async (field: (name: string) => string) => {
    const made = await review.fork(session.id, {
      index: entry.index,
      branch: field("branch").trim(),
      agent: field("agent"),
    });
    navigate(sessionPath(made.id));
  };
  return (
    <FormDialog title="Fork from before this message" action="Fork" submit={fork}>
      <Quote entry={entry} />
      <p>
        A new branch and session start with the files and the conversation as they were then. This one stays
        as it is.
      </p>
      <Field label="New branch" name="branch" placeholder={`${session.branch}-fork`} />
      <AgentRadios initial={session.agent} />
    </FormDialog>
  );
}

function Quote({ entry }: { entry: Entry }) {
  return (
    <div className="prompt">
      <p className="truncate">{entry.content?.slice(0, 200) || "An image"}</p>
    </div>
  );
}
