import { useState } from "react";
import useSWRImmutable from "swr/immutable";
import { entries } from "../api/calls";
import { useForgetting } from "../api/forget";
import type { Entry } from "../api/types";
import { messageOf } from "../ui/toast";

interface Whole {
  entry: Entry | undefined;
  error: unknown;
  load: () => void;
}

/** Stands in for an entry that the stream cut, with the whole one once that was asked for. */
export function useWhole<E extends Entry | undefined>(sessionId: string, entry: E, eager = false) {
  const [asked, setAsked] = useState(false);
  const wanted = entry?.truncated && !entry.chunks && (asked || eager) ? entry : undefined;
  const key = wanted && (["whole", sessionId, wanted.index, wanted.time, wanted.decision] as const);
  const { data, error, mutate } = useSWRImmutable(key, ([, id, index]) => entries.whole(id, index));
  useForgetting(key);
  return { entry: (data ?? entry) as E, error, load: () => (error ? mutate() : setAsked(true)) };
}

export function Cut({ entry, error, load }: Whole) {
  if (!entry?.truncated) return null;
  if (entry.chunks) return <p className="more">This is the start. The rest can be loaded when it ends.</p>;
  return (
    <button type="button" className="more" onClick={load}>
      {error ? `${messageOf(error)} ` : "This was cut short. "}
      <span className="link">Load all of it</span>
    </button>
  );
}
