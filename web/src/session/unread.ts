import { useEffect } from "react";
import type { Session } from "../api/types";
import { stored } from "../ui/stored";
import { isMirrored } from "./sessions";

/** How many sessions are remembered; the one read longest ago is forgotten first. */
const REMEMBERED = 500;

const useSeen = stored("seen", {
  /** Nothing from before this browser's first visit is unread. */
  since: 0,
  /** How many entries each session had when it was last on screen. */
  counts: {} as Record<string, number>,
});
if (useSeen.getState().since === 0) useSeen.setState({ since: Date.now() });

/** Whether an agent has come to rest with something that the user has not seen. */
export function useUnread(session: Session): boolean {
  return useSeen(({ since, counts }) => {
    if (session.status === "running" || isMirrored(session)) return false;
    const seen = counts[session.id];
    return (
      session.entry_count > (seen ?? 0) && (seen !== undefined || Date.parse(session.updated_at) > since)
    );
  });
}

/** Counts a session as read while it is on screen in a visible tab. */
export function useMarkRead({ id, entry_count }: Session) {
  useEffect(() => {
    const mark = () => {
      const { [id]: seen, ...others } = useSeen.getState().counts;
      if (document.hidden || seen === entry_count) return;
      useSeen.setState({
        counts: Object.fromEntries([...Object.entries(others).slice(-REMEMBERED), [id, entry_count]]),
      });
    };
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [id, entry_count]);
}
