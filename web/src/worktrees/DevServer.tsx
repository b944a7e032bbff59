import { ExternalLink, Globe } from "lucide-react";
import { type CommandRun, worktrees } from "../api/review";
import { useRun } from "../api/runs";
import type { Session } from "../api/types";
import { useCommands } from "../app/commands";
import { usePane } from "../session/pane";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";
import { useProjectCommands } from "./queries";

/** A running dev server's address, on whichever host this page came from. */
export function DevLink({
  run,
  className,
  children,
}: {
  run?: CommandRun;
  className: string;
  children?: string;
}) {
  if (run?.status !== "running" || !run.url) return null;
  const url = new URL(run.url);
  url.hostname = location.hostname;
  return (
    <a
      className={className}
      href={url.href}
      target="_blank"
      rel="noreferrer"
      aria-label={`Open the dev server on port ${url.port}`}
    >
      <ExternalLink />
      {children}
      <span className="figure">:{url.port}</span>
    </a>
  );
}

/** In a session's header: starts the project's dev server and, once it runs, opens it. */
export default function DevServer({ session }: { session: Session }) {
  const { showTab } = usePane();
  const startable = Boolean(useProjectCommands(session)?.dev);
  const run = useRun(session.worktree, "dev");
  const label = "Start the dev server";
  const start = () => {
    showTab("run");
    return attempt(worktrees.of(session.id).then(({ id }) => worktrees.start(id, "dev")));
  };
  const running = run?.status === "running";
  useCommands([startable && !running && { label, icon: Globe, run: start }]);

  if (running)
    return (
      <DevLink run={run} className="button quiet wide-only">
        Dev server
      </DevLink>
    );
  return (
    startable && (
      <Button variant="quiet" className="wide-only" icon={Globe} onClick={start}>
        {label}
      </Button>
    )
  );
}
