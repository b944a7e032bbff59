import { useOverview } from "../api/live";
import { pulls, usePull } from "../api/pulls";
import { review } from "../api/review";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { PullDialog } from "./PullDialog";
import { SendRemarks } from "./remarks";

/** The buttons for a pull request that needs the user, or that the queue could not open. */
export function PullActions({ session, project }: { session: string; project: string }) {
  const branch = useOverview(({ sessions }) => sessions[session]?.branch) ?? "";
  const follow = useOverview(({ queues }) => queues?.[project]?.follow);
  const pull = usePull(project, branch);
  const open = async () => {
    const { opened, warnings } = await review.push(session, { pull_request: true, follow });
    if (!opened) throw new Error(warnings.join("\n"));
  };
  if (pull?.state !== "open") return <Button onClick={open}>Open a pull request</Button>;
  const broken = pull.checks === "failed" || pull.mergeable === "conflict";
  return (
    <>
      {pull.unsent > 0 && (
        <Button onClick={() => openDialog(<SendRemarks session={session} />)}>Read the review…</Button>
      )}
      {broken && <Button onClick={() => pulls.follow(session, true)}>Have it fixed</Button>}
      <Button variant="quiet" onClick={() => openDialog(<PullDialog {...{ session, project, branch }} />)}>
        Details…
      </Button>
    </>
  );
}
