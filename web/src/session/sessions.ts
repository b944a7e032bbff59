// How sessions are named, addressed and ordered.
import type { Session, Status } from "../api/types";

export function titleOf(session: Session): string {
  return session.title || "Untitled session";
}

export function sessionPath(id: string, tab = ""): string {
  return tab ? `/sessions/${id}/${tab}` : `/sessions/${id}`;
}

export function entryPath(id: string, index: number): string {
  return `${sessionPath(id)}?entry=${index}`;
}

/** Whether a turn is under way, which a message would wait for. */
export function inTurn({ status }: Session): boolean {
  return status === "running" || status === "waiting";
}

const time = Date.parse;

function newestFirst(a: Session, b: Session): number {
  return time(b.created_at) - time(a.created_at);
}

/** Pinned ones, then the newest: an order that activity does not shuffle under the pointer. */
export function stableOrder(a: Session, b: Session): number {
  return Number(b.pinned) - Number(a.pinned) || newestFirst(a, b);
}

const urgency: Record<Status, number> = { waiting: 0, error: 1, running: 2, queued: 3, idle: 4, dormant: 4 };

export function byUrgency(a: Session, b: Session): number {
  return urgency[a.status] - urgency[b.status] || time(b.updated_at) - time(a.updated_at);
}

/** Those that need an answer. The longest wait comes first, so that a new one pushes none away. */
export function waiting(sessions: Record<string, Session>): Session[] {
  return Object.values(sessions)
    .filter(({ status }) => status === "waiting")
    .sort((a, b) => time(a.updated_at) - time(b.updated_at));
}

export function byBranch(sessions: Session[]): [string, Session[]][] {
  const branches = new Map<string, Session[]>();
  for (const session of sessions.toSorted(stableOrder)) {
    branches.set(session.branch, [...(branches.get(session.branch) ?? []), session]);
  }
  return [...branches];
}
