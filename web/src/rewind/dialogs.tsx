import useSWR, { mutate } from "swr";
import { navigate } from "wouter/use-browser-location";
import { review } from "../api/review";
import type { Entry, Schemas, Session } from "../api/types";
import { AgentRadios } from "../session/AgentRadios";
import { sessionPath } from "../session/sessions";
import { Output } from "../text/Output";
import { Field, Radios } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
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
  const { data: plan } = useSWR(
    session.project_id ? ["rewind", session.id, entry.index] : null,
    () => review.rewind(session.id, { index: entry.index, dry_run: true }),
    { dedupingInterval: 0 },
  );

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
      {plan && <Files {...plan} />}
      {plan && plan.commits_since > 0 && (
        <Notice tone="warn">
          Commits were made since. They stay on the branch, so restored files show as uncommitted changes.
        </Notice>
      )}
      <p className="muted">
        Commits, ignored files and what anyone else changed are left alone. You can undo a rewind.
      </p>
    </FormDialog>
  );
}

function Files({ written, removed, omitted }: Schemas["RewindResult"]) {
  const lines = [
    ...written.map((path) => `restore  ${path}`),
    ...removed.map((path) => `remove   ${path}`),
    ...omitted.map(({ path, reason }) => `leave    ${path} (${reason.replaceAll("_", " ")})`),
  ];
  if (lines.length === 0) return <p className="muted">No file would change.</p>;
  return <Output text={lines.join("\n")} preview={10} boxed />;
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
    <div className="prompt stack">
      <p className="truncate">{entry.content?.slice(0, 200) || "An image"}</p>
    </div>
  );
}
