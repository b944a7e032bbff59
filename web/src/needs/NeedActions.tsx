import type { ReactElement } from "react";
import { Link } from "wouter";
import { queue, tasks } from "../api/board";
import { sessions } from "../api/calls";
import { usage } from "../api/history";
import { useOverview } from "../api/live";
import type { Need } from "../api/needs";
import { landings } from "../api/report";
import { Answer } from "../board/NoteForm";
import { QueueForm } from "../board/QueueForm";
import { TrustDialog } from "../projects/Trust";
import { Approve } from "../pulls/issues";
import { PullActions } from "../pulls/PullActions";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { DailyBudget, SessionBudget } from "../usage/budgets";
import { Release, Reply, SendBack } from "./dialogs";

type Subject = Pick<Need, "need" | "project_id" | "task_id" | "session_id" | "note_id" | "into">;

/** The buttons that get some work going again, wherever that work is shown. */
export function NeedActions({ of }: { of: Subject }) {
  const { need, project_id, task_id = "", session_id = "", note_id = "", into } = of;
  const project = useOverview(({ projects }) => projects[project_id]);
  const task = useOverview(({ tasks }) => tasks?.[task_id]);
  const note = useOverview(({ notes }) => notes?.[note_id]);
  const action = (label: string, run: () => Promise<unknown>) => (
    <Button key={label} onClick={run}>
      {label}
    </Button>
  );
  const dialog = (label: string, make: () => ReactElement | Promise<ReactElement>) =>
    action(label, async () => openDialog(await make()));
  const move = (label: string, status: "done" | "pending") =>
    action(label, () => tasks.change(task_id, { status }));

  switch (need) {
    case "answer":
      if (note)
        return dialog(note.kind === "question" ? "Answer…" : "Resolve…", () => <Answer note={note} />);
      return (
        <Link className="button" href="/">
          Answer
        </Link>
      );
    case "message":
      return [dialog("Reply…", () => <Reply session={session_id} />), task && move("Mark as done", "done")];
    case "review":
      return [move("Accept", "done"), task && dialog("Send back…", () => <SendBack task={task} />)];
    case "retry":
      return [move("Retry", "pending"), session_id && dialog("Reply…", () => <Reply session={session_id} />)];
    case "landing":
      return action("Land again", () => landings.start(project_id, [task_id || session_id], into));
    case "trust":
      return project && dialog("Trust…", () => <TrustDialog project={project} />);
    case "budget":
      return dialog("Raise…", async () => <SessionBudget session={await sessions.get(session_id)} />);
    case "daily_budget":
      return dialog("Raise…", async () => <DailyBudget budget={await usage.budget()} />);
    case "release":
      return dialog("Read it…", () => <Release project={project_id} />);
    case "approval":
      return task && dialog("Read it…", () => <Approve task={task} />);
    case "pull_request":
      return <PullActions session={session_id} project={project_id} />;
    case "dependency":
      return action("Drop the dependency", async () => {
        const all = await tasks.list(project_id);
        const stands = (id: string) => all.some((other) => other.id === id && other.status !== "cancelled");
        return tasks.change(task_id, { depends_on: task?.depends_on.filter(stands) });
      });
    case "settings":
      return dialog("Queue settings…", async () => <QueueForm now={await queue.get(project_id)} />);
    default:
      return null;
  }
}
