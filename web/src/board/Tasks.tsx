import { ListTodo, Plus } from "lucide-react";
import { useRef, useState } from "react";
import { type Task, tasks, useBoard } from "../api/board";
import { Empty } from "../ui/Page";
import { attempt } from "../ui/toast";
import { grouped } from "./groups";
import { type BoardProps, useHistory } from "./parts";
import { TaskRow } from "./TaskRow";

export function Tasks({ project }: BoardProps) {
  const { all, more, refresh } = useHistory(["tasks", project], useBoard("tasks", project), () =>
    tasks.list(project),
  );
  return (
    <>
      <QuickAdd project={project} />
      {all.length === 0 && (
        <Empty icon={ListTodo} title="No tasks">
          <p>List what needs doing and turn the queue on. Each task gets a branch and an agent.</p>
        </Empty>
      )}
      {grouped(all).map(([name, members]) => (
        <Group key={name} name={name} members={members} refresh={refresh} />
      ))}
      {more}
    </>
  );
}

/** Adds a task with each Enter, in the order of typing, and never makes the typist wait. */
function QuickAdd({ project }: BoardProps) {
  const [title, setTitle] = useState("");
  const last = useRef<Promise<unknown>>(Promise.resolve());
  const add = () => {
    setTitle("");
    last.current = last.current.then(async () => {
      if (await attempt(tasks.add(project, { title }))) return;
      setTitle((typed) => (typed ? `${title}; ${typed}` : title));
    });
  };
  return (
    <form
      className="quick-add"
      onSubmit={(event) => {
        event.preventDefault();
        if (title.trim()) add();
      }}
    >
      <Plus className="muted" />
      <input
        className="input"
        aria-label="Add a task"
        placeholder="Add a task"
        enterKeyHint="done"
        value={title}
        onChange={(event) => setTitle(event.target.value)}
      />
    </form>
  );
}

/** A group shows this many tasks at first, and this many more with each click. */
const STEP = 25;

function Group({ name, members, refresh }: { name: string; members: Task[]; refresh: () => void }) {
  const [limit, setLimit] = useState(STEP);
  return (
    <section className="board-group" aria-label={name}>
      <h2 className="row">
        {name} <span className="muted figure">{members.length}</span>
      </h2>
      <ul className="card rows">
        {members.slice(0, limit).map((task) => (
          <TaskRow key={task.id} task={task} refresh={refresh} />
        ))}
        {members.length > limit && (
          <li>
            <button type="button" className="list-row muted" onClick={() => setLimit(limit + STEP)}>
              Show more of the other {members.length - limit}
            </button>
          </li>
        )}
      </ul>
    </section>
  );
}
