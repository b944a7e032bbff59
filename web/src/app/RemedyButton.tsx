import { mutate } from "swr";
import { navigate } from "wouter/use-browser-location";
import { sessions } from "../api/calls";
import { review, worktrees } from "../api/review";
import type { Schemas } from "../api/types";
import { TrustButton } from "../projects/Trust";
import { sessionPath } from "../session/sessions";
import { Button } from "../ui/Button";
import { closeDialogs, openDialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import type { RemedyProps } from "../ui/remedy";
import { toast } from "../ui/toast";

interface Step {
  label: string;
  take: (session: string) => Promise<unknown>;
  /** What has happened. */
  told: string;
}

const told = "The agent has been told";

const steps: Partial<Record<Schemas["Remedy"]["action"], Step>> = {
  fix_conflict: {
    label: "Hand it to the agent",
    take: (id) => review.fix(id, { problem: "conflict" }),
    told,
  },
  fix_check: { label: "Hand it to the agent", take: (id) => review.fix(id, { problem: "check" }), told },
  interrupt: { label: "Interrupt it", take: sessions.interrupt, told: "Interrupted" },
  remake: { label: "Make the worktree again", take: worktrees.remake, told: "The worktree is back" },
  rebase: {
    label: "Rebase the branch",
    take: (id) => review.update(id, { strategy: "rebase" }),
    told: "Rebased",
  },
  undo_rewind: {
    label: "Undo the rewind",
    take: (id) => review.undoRewind(id),
    told: "The rewind is undone",
  },
};

/** The button of each remedy. */
export default function RemedyButton({ remedy, done }: RemedyProps) {
  const { action, command, project_id = "", session_id = "" } = remedy;
  const taken = () => {
    mutate(() => true); // any answer may have failed for the same cause
    done?.();
  };

  if (action === "trust") return <TrustButton project={project_id} done={taken} />;
  if (action === "answer") {
    const go = () => {
      closeDialogs();
      navigate(sessionPath(session_id));
    };
    return <Button onClick={go}>Go to its request</Button>;
  }
  if (action === "choose_folder") {
    const choose = () => openDialog(<ChooseFolder session={session_id} done={taken} />);
    return <Button onClick={choose}>Choose a folder…</Button>;
  }

  const step = steps[action];
  if (!step) return <code>{command}</code>; // from a newer daemon
  const take = async () => {
    await step.take(session_id);
    toast(step.told);
    taken();
  };
  return <Button onClick={take}>{step.label}</Button>;
}

function ChooseFolder({ session, done }: { session: string; done: () => void }) {
  const move = (field: (name: string) => string) =>
    sessions.change(session, { cwd: field("folder").trim() }).then(done);
  return (
    <FormDialog title="Go on in another folder" action="Move" submit={move}>
      <Field label="The folder's whole path" name="folder" required />
    </FormDialog>
  );
}
