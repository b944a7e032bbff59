import { useEffect, useRef } from "react";
import useSWR, { type Key } from "swr";
import { useOverview } from "./live";
import type { Session } from "./types";

/** However often its signal changes, an answer is asked for again once in this many milliseconds. */
const PACE_MS = 750;

const options = { revalidateOnFocus: true, focusThrottleInterval: PACE_MS, dedupingInterval: 0 };

/**
 * An answer that no stream carries. It is asked for again, one request at a time, when `signal` changes,
 * and when the user comes back to the window, perhaps from an editor.
 */
export function useFresh<T>(
  key: Key,
  ask: () => Promise<T>,
  signal: unknown,
  { pace = PACE_MS, keepPreviousData = false } = {},
) {
  const { data, error, isValidating, mutate } = useSWR<T, Error>(key, ask, { ...options, keepPreviousData });
  useSignal(signal, isValidating, mutate, pace);
  return { data, error, refresh: () => mutate() };
}

/** Calls `ask` after `signal` has changed, once it is not busy, and no faster than the pace. */
export function useSignal(signal: unknown, busy: boolean, ask: () => unknown, pace = PACE_MS) {
  const asked = useRef({ signal, at: 0 });
  useEffect(() => {
    if (asked.current.signal === signal || busy) return;
    const again = () => {
      asked.current = { signal, at: Date.now() };
      ask();
    };
    const timer = setTimeout(again, Math.max(0, asked.current.at + pace - Date.now()));
    return () => clearTimeout(timer);
  }, [signal, busy, ask, pace]);
}

/** A signal that changes when a turn begins or ends, or something is done between turns. */
export function pulseOf({ id, status, entry_count }: Session): string {
  return `${id} ${status === "running" ? status : entry_count}`;
}

/** The pulse of all sessions, or of one project's. */
export function usePulse(project?: string): string {
  return useOverview(({ sessions }) =>
    Object.values(sessions)
      .filter(({ project_id }) => !project || project_id === project)
      .map(pulseOf)
      .join(),
  );
}
