import useSWR from "swr";
import { queue, type Task, tasks, useBoard } from "../api/board";
import { entries, messages } from "../api/calls";
import { Markdown } from "../text/Markdown";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

/** Sends a message to a session at rest, under the last thing that its agent said. */
export function Reply({ session }: { session: string }) {
  const { data } = useSWR(["last words", session], () => entries.page(session, { limit: 20 }));
  const said = data?.findLast(({ type, undone, parent_id }) => type === "assistant" && !undone && !parent_id);
  return (
    <FormDialog
      wide
      title="Reply to its agent"
      subject={session}
      action="Send"
      submit={(field, signal) => messages.send(session, { content: field("reply") }, signal)}
    >
      {said?.content && <Markdown text={said.content} />}
      <TextField label="Your reply" name="reply" required />
    </FormDialog>
  );
}

export function SendBack({ task }: { task: Task }) {
  return (
    <FormDialog
      title={`Send ${task.id} back`}
      action="Send back"
      submit={(field) => tasks.change(task.id, { status: "pending", reason: field("reason") })}
    >
      <p>{task.title}</p>
      <TextField label="What is still missing" name="reason" required />
    </FormDialog>
  );
}

/** Starting the queue releases every task that agents wrote, so all of them are shown. */
export function Release({ project }: { project: string }) {
  const written = useBoard("tasks", project).filter((task) => task.status === "pending" && task.author_mode);
  return (
    <FormDialog
      wide
      title="Tasks that agents wrote"
      action="Let them run"
      submit={() => queue.change(project, { enabled: true })}
    >
      <p className="muted">The queue may run them in a freer mode than their authors had.</p>
      {written.map(({ id, title, description, author, author_mode }) => (
        <div key={id}>
          <h3 className="plain-text">{title}</h3>
          <p className="muted small">{`${id}, by ${author.name} in ${author_mode} mode`}</p>
          <p className="plain-text">{description}</p>
        </div>
      ))}
    </FormDialog>
  );
}
