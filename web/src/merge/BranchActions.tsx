import { ArrowDownToLine, GitMerge, GitPullRequestArrow, ScanEye } from "lucide-react";
import type { Session } from "../api/types";
import { type Command, useCommands } from "../app/commands";
import { AskReviewer, askReviewer } from "../changes/AskReviewer";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { ActionMenu } from "../ui/Menu";
import { useWorktree } from "../worktrees/queries";
import { Merge, Push, Update } from "./dialogs";

/** What can be done with a session's branch: have it reviewed, update it, push it, merge it. */
export function BranchActions({ session }: { session: Session }) {
  const worktree = useWorktree(session);
  const opener = (Form: typeof Merge) => () =>
    worktree && openDialog(<Form session={session} worktree={worktree} />);
  const more: Command[] = [
    { label: "Update from the base…", icon: ArrowDownToLine, run: opener(Update) },
    { label: "Push, or open a pull request…", icon: GitPullRequestArrow, run: opener(Push) },
    { label: "Choose a reviewer…", icon: ScanEye, run: () => openDialog(<AskReviewer session={session} />) },
  ];
  const onBase = worktree?.branch === worktree?.base;
  useCommands([!onBase && { label: "Merge…", icon: GitMerge, run: opener(Merge) }, ...more]);
  if (!worktree) return null;

  return (
    <div className="row">
      {worktree.behind > 0 && (
        <Button icon={ArrowDownToLine} title={`Update from ${worktree.base}`} onClick={opener(Update)}>
          {worktree.behind} behind
        </Button>
      )}
      <Button
        icon={ScanEye}
        title="Ask a second agent to review this branch, read-only"
        onClick={() => askReviewer(session)}
      >
        Review
      </Button>
      {!onBase && (
        <Button variant="primary" icon={GitMerge} onClick={opener(Merge)}>
          Merge…
        </Button>
      )}
      <ActionMenu label="Branch actions" actions={more} />
    </div>
  );
}
