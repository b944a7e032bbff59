import { useEffect, useRef, useState } from "react";
import { entries as api } from "../api/calls";
import type { SessionDocument } from "../api/live";
import type { Entry } from "../api/types";
import { attempt } from "../ui/toast";
import { isPending, runAround } from "./window";

/** So many entries before a linked one are fetched with it. */
const LEAD = 60;

/**
 * The part of a conversation that is loaded: the stream's newest entries, or those around `focus`,
 * and the pages that were fetched on either side. Key the component by the document's epoch.
 */
export function useWindow(doc: SessionDocument, focus: number | undefined) {
  const id = doc.session.id;
  const [fetched, setFetched] = useState<Record<number, Entry>>({});
  const loading = useRef(false);

  async function load(query: { before?: number; after?: number }) {
    if (loading.current) return;
    loading.current = true;
    await attempt(
      api.page(id, query).then((page) => {
        setFetched((had) => ({ ...had, ...Object.fromEntries(page.map((entry) => [entry.index, entry])) }));
      }),
    );
    loading.current = false;
  }

  const streamed = Object.values(doc.entries);
  const newest = streamed.at(-1)?.index ?? -1;
  const centre = Math.min(focus ?? newest, newest);
  const entries = runAround(centre, doc.entries, fetched);
  const [first = 0, last = newest] = [entries[0]?.index, entries.at(-1)?.index];

  const missing = centre >= 0 && entries.length === 0;
  // biome-ignore lint/correctness/useExhaustiveDependencies: load depends only on the id, which keys the component
  useEffect(() => {
    if (missing) load(centre > LEAD ? { after: centre - LEAD } : { before: centre + 2 * LEAD });
  }, [missing, centre]);

  return {
    entries,
    /** The requests that wait for an answer, however far back they were made. */
    pending: last === newest && !missing ? streamed.filter(isPending) : [],
    loadOlder: first > 0 ? () => load({ before: first }) : undefined,
    loadNewer: last < newest ? () => load({ after: last }) : undefined,
  };
}
