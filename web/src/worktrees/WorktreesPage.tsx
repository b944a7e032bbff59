import { Eraser, Trash2 } from "lucide-react";
import useSWR from "swr";
import { Link } from "wouter";
import { useFresh, usePulse } from "../api/fresh";
import { useOverview } from "../api/live";
import { type Worktree, worktrees } from "../api/review";
import { useRun } from "../api/runs";
import type { Project } from "../api/types";
import { PlaceBadge } from "../places/PlaceBadge";
import { projectPage } from "../projects/ProjectPage";
import { byUrgency, sessionPath, titleOf } from "../session/sessions";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { bytes } from "../ui/format";
import { Loading, Page } from "../ui/Page";
import { SessionIcon } from "../ui/Status";
import { DevLink } from "./DevServer";
import { Kept, Prune, Remove } from "./removal";
import "./worktrees.css";

export default projectPage(function Worktrees({ project }: { project: Project }) {
  const { id } = project;
  const { data, error, refresh } = useFresh(["worktrees", id], () => worktrees.list(id, false), usePulse(id));
  // Measuring reads every folder, so it is done once, and the list does not wait for it.
  const { data: measured } = useSWR(["worktree sizes", id], () => worktrees.list(id, true));
  const prune = (
    <Button icon={Eraser} onClick={() => openDialog(<Prune project={id} done={refresh} />)}>
      Prune…
    </Button>
  );
  return (
    <Page title={`${project.name} / Worktrees`} actions={prune}>
      <div className="stack">
        <Failure error={error} retry={refresh} />
        {!data && !error && <Loading>Reading the worktrees…</Loading>}
        {data && (
          <div className="card">
            <table className="table worktrees">
              <thead>
                <tr>
                  <th>Branch</th>
                  <th className="text wide-only">State</th>
                  <th>Ahead</th>
                  <th>Behind</th>
                  <th className="wide-only">Size</th>
                  <th>
                    <span className="unseen">Actions</span>
                  </th>
                </tr>
              </thead>
              <tbody>
                {data.map((worktree) => (
                  <Row
                    key={worktree.id}
                    worktree={worktree}
                    size={measured?.find(({ id }) => id === worktree.id)?.size_bytes}
                    refresh={refresh}
                  />
                ))}
              </tbody>
            </table>
          </div>
        )}
        <Kept project={id} signal={data} />
      </div>
    </Page>
  );
});

function Row({ worktree, size, refresh }: { worktree: Worktree; size?: number; refresh: () => void }) {
  const { branch, head, path, ahead, behind, managed } = worktree;
  const session = useOverview(
    ({ sessions }) =>
      Object.values(sessions)
        .filter((session) => session.worktree === path && !session.review_of)
        .sort(byUrgency)[0],
  );
  const dev = useRun(path, "dev");
  const name = branch || `detached at ${head.slice(0, 8)}`;
  const measure = size === undefined ? "" : bytes(size);
  return (
    <tr>
      <td>
        <div className="row">
          <strong className="truncate medium" title={path}>
            {name}
          </strong>
          <PlaceBadge place={worktree.place} />
          <DevLink run={dev} className="button quiet" />
        </div>
        {session ? (
          <Link className="row muted small" href={sessionPath(session.id, "changes")}>
            <SessionIcon session={session} />
            <span className="truncate">{titleOf(session)}</span>
          </Link>
        ) : (
          <p className="muted small truncate">{path}</p>
        )}
        <div className="row wrap muted small narrow-only">
          <State {...worktree} /> {measure}
        </div>
      </td>
      <td className="wide-only">
        <div className="row">
          <State {...worktree} />
        </div>
      </td>
      <td className={ahead ? undefined : "muted"}>{ahead}</td>
      <td className={behind ? undefined : "muted"}>{behind}</td>
      <td className="muted wide-only">{measure}</td>
      <td className="controls">
        {managed && (
          <IconButton
            icon={Trash2}
            label={`Remove the worktree of ${name}`}
            onClick={() => openDialog(<Remove worktree={worktree} done={refresh} />)}
          />
        )}
      </td>
    </tr>
  );
}

function State({ main, missing, error, dirty, merged, ahead, setup, branch, base }: Worktree) {
  if (missing) return <span className="badge bad">folder is gone</span>;
  if (error) {
    return (
      <span className="badge bad" title={error}>
        unreadable
      </span>
    );
  }
  return (
    <>
      {main && <span className="badge">main checkout</span>}
      {branch !== base && !merged && !(dirty && ahead === 0) && (
        <span className="badge">{ahead > 0 ? "not merged" : "untouched"}</span>
      )}
      {branch !== base && merged && !dirty && <span className="badge good">merged</span>}
      {dirty && <span className="badge warn">uncommitted work</span>}
      {setup === "failed" && <span className="badge bad">set-up failed</span>}
    </>
  );
}
