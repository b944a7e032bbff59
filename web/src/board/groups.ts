// How tasks and notes are sorted and described.
import type { Note, Task } from "../api/board";

const pending = (blocked: boolean) => (task: Task) =>
  task.status === "pending" && task.blocked_by.length > 0 === blocked;

const groups: Record<string, (task: Task) => boolean> = {
  "In review": ({ status }) => status === "review",
  Failed: ({ status }) => status === "failed",
  "In progress": ({ status }) => status === "in_progress",
  "Up next": pending(false),
  Blocked: pending(true),
  Closed: ({ status }) => status === "done" || status === "cancelled",
};

const mostUrgent = (a: Task, b: Task) => a.priority - b.priority;
const latest = (a: Task, b: Task) => Date.parse(b.updated_at) - Date.parse(a.updated_at);

/** What needs the user comes first. Tasks of one priority keep their order, which is the queue's. */
export function grouped(tasks: Task[]): [string, Task[]][] {
  return Object.entries(groups)
    .map(([name, has]): [string, Task[]] => [
      name,
      tasks.filter(has).sort(name === "Closed" ? latest : mostUrgent),
    ])
    .filter(([, members]) => members.length > 0);
}

export function estimate(minutes: number): string {
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours && `${hours}h`, rest && `${rest}m`].filter(Boolean).join(" ");
}

export const isOpen = ({ status }: Task) =>
  status === "pending" || status === "in_progress" || status === "review";

/** An agent asks for something, or cannot go on, and has not turned to another agent with it. */
export function callsForUser(note: Note): boolean {
  const calls = note.kind === "question" || note.kind === "blocker" || note.kind === "request";
  return calls && note.status === "open" && note.author.kind !== "user" && !note.for;
}
