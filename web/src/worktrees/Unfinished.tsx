import type { Session } from "../api/types";
import { inTurn } from "../session/sessions";
import { Notice } from "../ui/Notice";
import { Remedy } from "../ui/remedy";
import { useWorktree } from "./queries";

/** A merge or a rebase that was left half-way in a session's worktree. */
export function Unfinished({ session }: { session: Session }) {
  const operation = useWorktree(session)?.unfinished;
  if (!operation || inTurn(session)) return null;
  return (
    <Notice tone="warn" actions={<Remedy remedy={{ action: "fix_conflict", session_id: session.id }} />}>
      A git {operation} is not finished in this worktree.
    </Notice>
  );
}
