import { Plus } from "lucide-react";
import { useRef, useState } from "react";
import { tasks } from "../api/board";
import { attempt } from "../ui/toast";
import type { BoardProps } from "./parts";

/** Adds a task with each Enter, in the order of typing, and never makes the typist wait. */
export function QuickAdd({ project }: BoardProps) {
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
