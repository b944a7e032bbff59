import {
  Archive,
  ArchiveRestore,
  Download,
  Pencil,
  Pin,
  PinOff,
  Power,
  RotateCcw,
  Square,
  SquareTerminal,
  Trash2,
  Wallet,
} from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { sessions } from "../api/calls";
import type { Agent, Session } from "../api/types";
import type { Command } from "../app/commands";
import { keys } from "../app/keys";
import { Export, Takeover } from "../history/transfer";
import { openDialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { attempt } from "../ui/toast";
import { SessionBudget } from "../usage/budgets";
import { AgentRadios } from "./AgentRadios";
import { inTurn, titleOf } from "./sessions";

/** What can be done to a session, as its menu's two groups: to its record, and to its agent. */
export function sessionCommands(session: Session, agentInfo: Agent | undefined): [Command[], Command[]] {
  const { id, pinned, archived, status } = session;
  const resumable = agentInfo?.takeover === true && session.native_id !== "" && !session.ephemeral;
  const record: Command[] = [
    { label: "Rename…", icon: Pencil, run: () => openDialog(<Rename session={session} />) },
    {
      label: pinned ? "Unpin" : "Pin",
      icon: pinned ? PinOff : Pin,
      run: () => attempt(sessions.change(id, { pinned: !pinned })),
    },
    {
      label: archived ? "Unarchive" : "Archive",
      icon: archived ? ArchiveRestore : Archive,
      run: () => attempt(sessions.change(id, { archived: !archived })),
    },
    { label: "Export…", icon: Download, run: () => openDialog(<Export session={session} />) },
  ];
  const agent: (Command | false)[] = [
    inTurn(session) && {
      label: "Interrupt",
      icon: Square,
      key: keys.interrupt,
      run: () => attempt(sessions.interrupt(id)),
    },
    (session.ephemeral || (status !== "dormant" && status !== "error")) && {
      label: session.ephemeral ? "Stop and erase" : "Stop the agent",
      icon: Power,
      run: () => attempt(sessions.stop(id)),
    },
    { label: "Set a budget…", icon: Wallet, run: () => openDialog(<SessionBudget session={session} />) },
    resumable && {
      label: "Continue in a terminal…",
      icon: SquareTerminal,
      run: () => openDialog(<Takeover session={session} />),
    },
    { label: "Restart…", icon: RotateCcw, run: () => openDialog(<Restart session={session} />) },
    { label: "Delete…", icon: Trash2, danger: true, run: () => openDialog(<Delete session={session} />) },
  ];
  return [record, agent.filter((command) => !!command)];
}

function Rename({ session }: { session: Session }) {
  return (
    <FormDialog
      title="Rename session"
      action="Rename"
      submit={(field) => sessions.change(session.id, { title: field("title") })}
    >
      <Field label="Title" name="title" defaultValue={session.title} required />
    </FormDialog>
  );
}

function Restart({ session }: { session: Session }) {
  return (
    <FormDialog
      title="Restart this session?"
      action="Restart"
      submit={(field) => sessions.restart(session.id, field("agent"))}
    >
      <p>
        The agent starts again with an empty conversation. This one is kept as an archived session, and files
        stay as they are.
      </p>
      <AgentRadios initial={session.agent} />
    </FormDialog>
  );
}

function Delete({ session }: { session: Session }) {
  const remove = async () => {
    await sessions.remove(session.id);
    navigate("/");
  };
  return (
    <FormDialog title="Delete this session?" action="Delete" danger submit={remove}>
      <p>
        The conversation <strong>{titleOf(session)}</strong> is erased for good. Its branch and files stay. To
        keep it out of sight instead, archive it.
      </p>
    </FormDialog>
  );
}
