import { useOverview } from "../api/live";
import type { Pair } from "../api/review";

const ordered = (pairs: Record<string, Pair> = {}) =>
  Object.values(pairs).sort((a, b) => a.branches.join().localeCompare(b.branches.join()));

/** The pairs of branches that would not merge, and those that only change the same files. */
export function usePairs() {
  return {
    conflicts: ordered(useOverview((overview) => overview.conflicts)),
    overlaps: ordered(useOverview((overview) => overview.overlaps)),
  };
}

/** The first few of what may be hundreds. */
export function some(paths: string[], most = 3): string {
  const named = paths.slice(0, most).join(", ");
  return paths.length > most ? `${named} and ${paths.length - most} more` : named;
}
