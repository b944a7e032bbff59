import { Columns2, Ellipsis, FolderCode, GitBranch, type LucideIcon, X } from "lucide-react";
import { useOverview } from "../api/live";
import { useAgent } from "../api/queries";
import type { Session } from "../api/types";
import { useCommands } from "../app/commands";
import { Slot } from "../app/Slot";
import { useFeatures } from "../app/useFeatures";
import { PlaceBadge } from "../places/PlaceBadge";
import { Button, IconButton } from "../ui/Button";
import { Menu, MenuActions, MenuItem, MenuSeparator } from "../ui/Menu";
import { PageHeader } from "../ui/Page";
import { SessionIcon } from "../ui/Status";
import { editorCommands } from "./editors";
import type { PaneControls } from "./SessionPage";
import { sessionCommands } from "./sessionCommands";
import { placeOf, stableOrder, titleOf } from "./sessions";

export function SessionHeader({
  session,
  tab,
  showTab,
  openBeside,
  close,
}: PaneControls & { session: Session }) {
  const { sessionTabs, sessionTools } = useFeatures();
  const project = useOverview((overview) => overview.projects[session.project_id]);
  const commands = sessionCommands(session, useAgent(session.agent));
  const editors = editorCommands(session.worktree || session.cwd);
  useCommands([
    ...commands.flat(),
    ...sessionTabs.map(
      ({ name, label, icon }) =>
        name !== tab && { label: `Show ${label.toLowerCase()}`, icon, run: () => showTab(name) },
    ),
    ...editors,
  ]);

  return (
    <>
      <PageHeader>
        <SessionIcon session={session} />
        <div className="session-name row grow">
          <h1 className="truncate" title={titleOf(session)}>
            {titleOf(session)}
          </h1>
          <span className="session-place row muted small" title={session.cwd}>
            <GitBranch />
            <span className="truncate">{placeOf(session, project)}</span>
            <PlaceBadge place={session.place} />
            {session.archived && <span className="badge">archived</span>}
            {session.ephemeral && <span className="badge">ephemeral</span>}
            {session.source === "terminal" && <span className="badge">from a terminal</span>}
          </span>
        </div>
        <div className="session-tools row">
          <Slot of={sessionTools} props={{ session }} />
          <Menu trigger={tool(Ellipsis, "Actions", "Session actions")}>
            <MenuActions actions={commands[0]} />
            <MenuSeparator />
            <MenuActions actions={commands[1]} />
          </Menu>
          {close && <IconButton icon={X} label="Close this pane" onClick={close} />}
        </div>
      </PageHeader>
      <div className="session-bar">
        <nav className="tabs row grow" aria-label={`Views of ${titleOf(session)}`}>
          {sessionTabs.map(({ name, label, icon }) => (
            <Button
              key={name}
              variant="quiet"
              icon={icon}
              aria-current={name === tab ? "page" : undefined}
              onClick={() => showTab(name)}
            >
              {label}
            </Button>
          ))}
        </nav>
        <div className="session-openers row">
          {openBeside && (
            <Menu trigger={tool(Columns2, "Open beside")}>
              <OtherSessions than={session.id} pick={openBeside} />
            </Menu>
          )}
          <Menu trigger={tool(FolderCode, "Open in an editor")}>
            <MenuActions actions={editors} />
          </Menu>
        </div>
      </div>
    </>
  );
}

/** Each has a word beside its icon, since few icons explain themselves. */
function tool(icon: LucideIcon, word: string, label?: string) {
  return (
    <Button variant="quiet" icon={icon} aria-label={label}>
      {word}
    </Button>
  );
}

function OtherSessions({ than, pick }: { than: string; pick: (id: string) => void }) {
  const others = Object.values(useOverview((overview) => overview.sessions)).filter(({ id }) => id !== than);
  if (others.length === 0) return <p className="menu-label">There is no other session.</p>;
  return others.sort(stableOrder).map((session) => (
    <MenuItem key={session.id} onSelect={() => pick(session.id)}>
      <SessionIcon session={session} />
      <span className="grow truncate">{titleOf(session)}</span>
      <PlaceBadge place={session.place} short />
      <span className="muted small truncate">{session.branch}</span>
    </MenuItem>
  ));
}
