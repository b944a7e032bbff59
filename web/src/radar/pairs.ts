import { useFresh } from "../api/fresh";
import { useOverview } from "../api/live";
import { type Pair, review } from "../api/review";

const ordered = (pairs: Record<string, Pair> = {}) =>
  Object.values(pairs).sort((a, b) => a.branches.join().localeCompare(b.branches.join()));

/**
 * The pairs of branches that would not merge, and those that only change the same files. No turn tells the
 * radar of what was done by hand, so it looks afresh at one project, or at all, whenever this is shown.
 */
export function usePairs(project?: string) {
  const projects = useOverview((overview) => project ?? Object.keys(overview.projects).join());
  const look = () => Promise.allSettled(projects.split(",").map(review.lookForConflicts));
  useFresh(projects ? ["radar", projects] : null, look, null);
  return {
    conflicts: ordered(useOverview((overview) => overview.conflicts)),
    overlaps: ordered(useOverview((overview) => overview.overlaps)),
  };
}
