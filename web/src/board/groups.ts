// How tasks and notes are described.
import type { Note, Task } from "../api/board";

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
