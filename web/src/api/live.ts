// The daemon's two streams, as hooks.
import { useEffect, useState } from "react";
import { create } from "zustand";
import { daemon, sessions } from "./calls";
import { ApiError, openSocket } from "./client";
import { follow, type Live } from "./stream";
import type { Alert, Entry, Message, Project, Schemas, Session } from "./types";

export interface Overview {
  projects: Record<string, Project>;
  /** Those that are busy, pinned or were active lately, and not archived. */
  sessions: Record<string, Session>;
  alerts: Record<string, Alert>;
  /** Has a member while transcripts are read in bulk. */
  imports?: Record<string, Schemas["ImportProgress"]>;
  conflicts?: Record<string, Schemas["BranchPair"]>;
  overlaps?: Record<string, Schemas["BranchPair"]>;
  commands?: Record<string, Schemas["CommandRun"]>;
  boards?: Record<string, Schemas["Board"]>;
  queues?: Record<string, Schemas["Queue"]>;
  /** Of tasks and notes, the open ones and those closed within a week. */
  tasks?: Record<string, Schemas["Task"]>;
  notes?: Record<string, Schemas["Note"]>;
  workers?: Record<string, Omit<Schemas["Presence"], "status" | "tasks" | "files">>;
  claims?: Record<string, Schemas["Claim"]>;
  handoffs?: Record<string, Schemas["Handoff"]>;
}

export interface SessionDocument {
  session: Session;
  /** Those that are queued or failed. */
  messages: Record<string, Message>;
  /** The newest, and any that are unsettled, by index. */
  entries: Record<number, Entry>;
}

const nothing: Overview = { projects: {}, sessions: {}, alerts: {} };

export const useLiveOverview = create<Live<Overview>>(() => ({ link: "connecting", epoch: 0 }));

/** One part of the overview. The component renders again only when that part changes. */
export function useOverview<T>(select: (overview: Overview) => T): T {
  return useLiveOverview((live) => select(live.doc ?? nothing));
}

export function followOverview(): () => void {
  const source = {
    connect: () => openSocket("/stream"),
    isGone: () => isGone(daemon.info()),
    root: "/sessions",
  };
  return follow<Overview>(source, (live) => useLiveOverview.setState(live));
}

/** Follows a session while the component is mounted. Key the component by the id. */
export function useLiveSession(id: string): Live<SessionDocument> {
  const [live, setLive] = useState<Live<SessionDocument>>({ link: "connecting", epoch: 0 });
  useEffect(() => {
    const path = `/sessions/${encodeURIComponent(id)}/stream`;
    const connect = (since: string) => openSocket(since ? `${path}?${new URLSearchParams({ since })}` : path);
    return follow({ connect, isGone: () => isGone(sessions.get(id)), root: "/entries" }, setLive);
  }, [id]);
  return live;
}

function isGone(probe: Promise<unknown>): Promise<boolean> {
  return probe.then(
    () => false,
    (error) => error instanceof ApiError && error.status === 404,
  );
}
