import { GitPullRequestArrow } from "lucide-react";
import { useEffect } from "react";
import { pulls, usePull } from "../api/pulls";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { factsOf, toneOf } from "./PullBadge";
import { PullDialog } from "./PullDialog";

/** In a session's header: its pull request. */
export default function SessionPull({ session: { id, project_id, branch } }: { session: Session }) {
  const pull = usePull(project_id, branch);
  useEffect(() => {
    // Asking has the daemon look for one that was opened by hand, which then comes with the overview.
    if (branch) pulls.get(id).catch(() => {});
  }, [id, branch]);
  if (!pull) return null;
  const facts = factsOf(pull);
  return (
    <Button
      variant="quiet"
      icon={GitPullRequestArrow}
      aria-label={`Pull request #${pull.number}: ${facts.join(", ")}`}
      onClick={() => openDialog(<PullDialog session={id} project={project_id} branch={branch} />)}
    >
      <span className="figure">#{pull.number}</span>
      <span className={`badge pull-badge truncate wide-only ${toneOf(pull)}`}>{facts[0]}</span>
    </Button>
  );
}
