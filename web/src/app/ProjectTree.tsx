import { ChevronRight, GitBranch, Pin, Plus, Settings } from "lucide-react";
import { memo } from "react";
import { useOverview } from "../api/live";
import { useNeedCount } from "../api/needs";
import type { Project, Session } from "../api/types";
import { openNewSession } from "../launch/NewSession";
import { PlaceBadge } from "../places/PlaceBadge";
import { ProjectSettings } from "../projects/ProjectSettings";
import { sessionPath, stableOrder, titleOf } from "../session/sessions";
import { useUnread } from "../session/unread";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { groupBy } from "../ui/groupBy";
import { SessionIcon, StatusIcon } from "../ui/Status";
import { pageLinks } from "./links";
import { NavLink } from "./NavLink";
import { usePreferences } from "./preferences";
import { useFeatures } from "./useFeatures";

/** Sessions under their projects and branches, in an order that does not move as they work. */
export function ProjectTree() {
  const projects = useOverview((overview) => overview.projects);
  const sessions = Object.values(useOverview((overview) => overview.sessions));
  const elsewhere = sessions.filter((session) => !projects[session.project_id]);
  return (
    <div className="tree">
      {Object.values(projects)
        .sort((a, b) => a.name.localeCompare(b.name))
        .map((project) => (
          <ProjectNode
            key={project.id}
            project={project}
            sessions={sessions.filter((s) => s.project_id === project.id)}
          />
        ))}
      {elsewhere.length > 0 && (
        <section aria-label="Other folders">
          <div className="tree-project tree-name row">Other folders</div>
          {elsewhere.map((session) => (
            <SessionNode key={session.id} session={session} />
          ))}
        </section>
      )}
    </div>
  );
}

function ProjectNode({ project, sessions }: { project: Project; sessions: Session[] }) {
  const { pages } = useFeatures();
  const { folded } = usePreferences();
  const needed = useNeedCount(project.id);
  const open = !folded.includes(project.id);
  const toggle = () =>
    usePreferences.setState({
      folded: open ? [...folded, project.id] : folded.filter((id) => id !== project.id),
    });

  return (
    <section aria-label={project.name}>
      <div className="tree-project">
        <button
          type="button"
          className="tree-name row grow"
          aria-expanded={open}
          title={project.path}
          onClick={toggle}
        >
          <span className="truncate">{project.name}</span>
          <ChevronRight className="chevron" />
          {!open && needed > 0 && <StatusIcon status="waiting" />}
        </button>
        <IconButton
          icon={Settings}
          label={`Settings of ${project.name}`}
          data-leaves
          onClick={() => openDialog(<ProjectSettings project={project} />)}
        />
        <IconButton
          icon={Plus}
          label={`New session in ${project.name}`}
          data-leaves
          onClick={() => openNewSession(project)}
        />
      </div>
      {open &&
        pageLinks(pages, project).map(({ href, label, icon: Icon }) => (
          <NavLink key={href} href={href}>
            <Icon />
            {label}
          </NavLink>
        ))}
      {open &&
        groupBy(sessions.toSorted(stableOrder), ({ branch }) => branch).map(([branch, sessions]) => (
          <div key={branch} className="tree-branch">
            <div className="tree-branch-name row muted small">
              <GitBranch />
              <span className="truncate">{branch || "no branch"}</span>
            </div>
            {sessions.map((session) => (
              <SessionNode key={session.id} session={session} />
            ))}
          </div>
        ))}
    </section>
  );
}

const SessionNode = memo(function SessionNode({ session }: { session: Session }) {
  const unread = useUnread(session);
  return (
    <NavLink href={sessionPath(session.id)} title={titleOf(session)}>
      <SessionIcon session={session} />
      <span className="grow truncate">{titleOf(session)}</span>
      <PlaceBadge place={session.place} short />
      {session.pinned && <Pin role="img" aria-label="Pinned" />}
      {unread && <span className="unread" role="img" aria-label="Unread" />}
    </NavLink>
  );
});
