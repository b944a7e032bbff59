// The daemon's two streams, as hooks.
import { useEffect, useState } from "react";
import { create } from "zustand";
import { daemon, sessions } from "./calls";
import { ApiError, openSocket } from "./client";
import { follow, type Live } from "./stream";
import type { Entry, Message, Schemas, Session } from "./types";

/** Has the early collections even before the first snapshot. */
export type Overview = Omit<Schemas["Overview"], Early> & Required<Pick<Schemas["Overview"], Early>>;
type Early = "projects" | "sessions" | "alerts";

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

/** Whether a call is answered with "not found". */
export function isGone(probe: Promise<unknown>): Promise<boolean> {
  return probe.then(
    () => false,
    (error) => error instanceof ApiError && error.status === 404,
  );
}
