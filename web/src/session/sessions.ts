// How sessions are named, addressed and ordered.
import type { Project, Session, Status } from "../api/types";
import { cost, totalTokens } from "../ui/format";

export function titleOf({ title }: { title: string }): string {
  return title || "Untitled session";
}

/** Where it works: "shop / fix-cart", or the folder if that is in no project. */
export function placeOf({ branch, cwd }: Session, project: Project | undefined): string {
  return [project?.name ?? cwd.split("/").at(-1), branch].filter(Boolean).join(" / ") || cwd;
}

/** Whether it has only ever run in a terminal, and agentd merely follows it. */
export function isMirrored({ source, adopted, status }: Session): boolean {
  return source === "terminal" && !adopted && status === "dormant";
}

export function sessionPath(id: string, tab = ""): string {
  return tab ? `/sessions/${id}/${tab}` : `/sessions/${id}`;
}

export function entryPath(id: string, index: number, marked: string[] = []): string {
  return `${sessionPath(id)}?${new URLSearchParams([["entry", String(index)], ...marked.map((word) => ["mark", word])])}`;
}

/** Whether a turn is under way, which a message would wait for. */
export function inTurn({ status }: Session): boolean {
  return status === "running" || status === "waiting";
}

/** What it has cost, with the running turn; empty before it has used anything. */
export function costSoFar({ usage, accrued_usd = 0 }: Session): string {
  if (totalTokens(usage) === 0) return accrued_usd > 0 ? cost(accrued_usd) : "";
  return cost(usage.cost_usd === null ? null : usage.cost_usd + accrued_usd);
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

/** Those that need an answer. The longest wait comes first. */
export function waiting(sessions: Record<string, Session>): Session[] {
  return Object.values(sessions)
    .filter(({ status }) => status === "waiting")
    .sort((a, b) => time(a.updated_at) - time(b.updated_at));
}
