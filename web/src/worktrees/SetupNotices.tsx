import { useOverview } from "../api/live";
import { worktrees } from "../api/review";
import { useRun } from "../api/runs";
import type { Session } from "../api/types";
import { tellAgent } from "../merge/Refusal";
import { TrustButton } from "../projects/Trust";
import { usePane } from "../session/pane";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { useProjectCommands, useWorktree } from "./queries";
import { Unfinished } from "./Unfinished";

/** What keeps a worktree from being ready: an unfinished merge, commands that need trust again, or a set-up that failed. */
export default function SetupNotices({ session }: { session: Session }) {
  const trusted = useOverview((overview) => overview.projects[session.project_id]?.trusted);
  const held = useProjectCommands(session)?.held_back ?? [];
  const worktree = useWorktree(session);
  const run = useRun(session.worktree, "setup");
  return (
    <>
      <Unfinished session={session} />
      {trusted && held.length > 0 && (
        <Notice tone="warn" actions={<TrustButton project={session.project_id} />}>
          .agentd.toml has changed. Until you trust it again, these are held back: {held.join(", ")}.
        </Notice>
      )}
      {worktree?.setup === "failed" && run?.status !== "running" && (
        <Notice
          tone="bad"
          actions={<Retry session={session.id} worktree={worktree.id} known={run?.status === "failed"} />}
        >
          This worktree's set-up failed.
        </Notice>
      )}
    </>
  );
}

/** A run's output is known only to the daemon that ran it. */
function Retry({ session, worktree, known }: { session: string; worktree: string; known: boolean }) {
  const { showTab } = usePane();
  return (
    <span className="row">
      {known && (
        <Button onClick={() => tellAgent(session, { problem: "setup" })}>Hand it to the agent</Button>
      )}
      <Button onClick={() => worktrees.start(worktree, "setup").then(() => showTab("run"))}>Retry</Button>
    </span>
  );
}
