import { GitCompareArrows } from "lucide-react";
import type { Pair } from "../api/review";
import type { Session } from "../api/types";
import { tellAgent } from "../merge/Refusal";
import { Button } from "../ui/Button";
import { some } from "../ui/format";
import { usePairs } from "./pairs";

/** The branches that a session's work would conflict with and, in one line, those that it only overlaps. */
export default function SessionRadar({ session }: { session: Session }) {
  const { conflicts, overlaps } = usePairs(session.project_id);
  const own = (pairs: Pair[]) =>
    pairs.flatMap(({ id, worktrees, branches, paths }) => {
      const side = worktrees.indexOf(session.worktree);
      return side < 0 ? [] : { id, other: branches[1 - side], paths };
    });
  const harmless = own(overlaps);

  return (
    <>
      {own(conflicts).map(({ id, other, paths }) => (
        <div key={id} className="dock-item row">
          <GitCompareArrows className="bad" />
          <p className="grow plain-text" title={paths.join("\n")}>
            Would conflict with <strong>{other}</strong> in <code>{some(paths)}</code>
          </p>
          <Button variant="quiet" onClick={() => tellAgent(session.id, { problem: "conflict", with: other })}>
            Tell the agent
          </Button>
        </div>
      ))}
      {harmless.length > 0 && (
        <div className="dock-item row muted">
          <GitCompareArrows />
          <p
            className="grow truncate"
            title={harmless.map(({ other, paths }) => `${other}: ${some(paths)}`).join("\n")}
          >
            No conflict, but {some(harmless.map(({ other = "" }) => other))} also changed{" "}
            <code>{some([...new Set(harmless.flatMap(({ paths }) => paths))])}</code>
          </p>
        </div>
      )}
    </>
  );
}
