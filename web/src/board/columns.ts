// Which column a task is in, and in which order.
import type { Task } from "../api/board";

/** "Closed" is for what was cancelled or left nothing to land. */
export type Column = "Pending" | "In progress" | "In review" | "Landing" | "Landed" | "Closed";

/** `toLand` says whether a task that is done has work that its base lacks. */
export function columnOf(task: Task, toLand: (task: Task) => boolean): Column {
  switch (task.status) {
    case "pending":
      return "Pending";
    case "review":
      return "In review";
    case "cancelled":
      return "Closed";
    case "done":
      return task.landed ? "Landed" : toLand(task) ? "Landing" : "Closed";
    default:
      return "In progress";
  }
}

/** The most urgent first, but each right after the last of those in the list that it waits for. */
export function inOrder(tasks: Task[]): Task[] {
  const urgent = tasks.toSorted((a, b) => a.priority - b.priority);
  const waiting = new Set(tasks.map(({ id }) => id));
  const ordered: Task[] = [];
  const add = (task: Task) => {
    if (task.depends_on.some((id) => waiting.has(id)) || !waiting.delete(task.id)) return;
    ordered.push(task);
    for (const next of urgent) if (next.depends_on.includes(task.id)) add(next);
  };
  urgent.forEach(add);
  return ordered;
}

export const latestFirst = (tasks: Task[]) =>
  tasks.toSorted((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at));
