import { FolderMinus } from "lucide-react";
import type { Session } from "../api/types";
import { Empty } from "../ui/Page";
import { Remedy, remedyOf } from "../ui/remedy";

/** A worktree of agentd's that was removed, as after a merge, is no failure. */
export const isRemoved = (error: unknown) => remedyOf(error)?.action === "remake";

export function Removed({ session }: { session: Session }) {
  return (
    <Empty icon={FolderMinus} title="This worktree was removed">
      <p>The conversation is kept, and its next message makes the worktree again.</p>
      <Remedy remedy={{ action: "remake", session_id: session.id }} />
    </Empty>
  );
}
