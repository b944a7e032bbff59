import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useOverview } from "../api/live";
import { PlaceBadge } from "../places/PlaceBadge";
import { byUrgency, sessionPath, titleOf } from "../session/sessions";
import { closeDialog, Dialog } from "../ui/Dialog";
import { SessionIcon } from "../ui/Status";
import { currentCommands } from "./commands";
import { keyName, keys } from "./keys";
import { pageLinks } from "./links";
import { Slot } from "./Slot";
import { useFeatures } from "./useFeatures";

/** With nothing typed, only so many sessions stand above the commands. */
const FIRST_SESSIONS = 5;

export function Palette() {
  const { pages, paletteSources } = useFeatures();
  const [query, setQuery] = useState("");
  const { sessions, projects } = useOverview((overview) => overview);
  const [commands] = useState(() => currentCommands().filter(({ key }) => key !== keys.palette));
  const [order] = useState(() => Object.values(sessions).sort(byUrgency));

  const words = query.toLowerCase().split(/\s+/);
  const found = (...texts: (string | undefined)[]) =>
    words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const links = [undefined, ...Object.values(projects)].flatMap((project) =>
    pageLinks(pages, project).map((link) => ({
      ...link,
      label: `Go to ${link.label}`,
      project: project?.name,
    })),
  );

  return (
    <Dialog title="Command palette" className="wide palette" bare>
      <Command
        shouldFilter={false}
        vimBindings={false}
        loop
        label="Search sessions, commands and conversations"
      >
        <Command.Input
          value={query}
          onValueChange={setQuery}
          placeholder="Search sessions, commands and conversations…"
        />
        <Command.List>
          <PaletteGroup title="Sessions">
            {order
              .flatMap(({ id }) => sessions[id] ?? [])
              .filter((s) => found(s.title, s.branch, s.agent, projects[s.project_id]?.name))
              .slice(0, query ? undefined : FIRST_SESSIONS)
              .map((session) => (
                <PaletteItem key={session.id} id={session.id} run={() => navigate(sessionPath(session.id))}>
                  <SessionIcon session={session} />
                  <span className="grow truncate">{titleOf(session)}</span>
                  <PlaceBadge place={session.place} short />
                  <span className="muted small truncate">{session.branch}</span>
                </PaletteItem>
              ))}
          </PaletteGroup>
          <PaletteGroup title="Commands">
            {commands
              .filter(({ label }) => found(label))
              .map(({ label, icon: Icon, key, run }) => (
                <PaletteItem key={label} id={label} run={run}>
                  <Icon />
                  <span className="grow truncate">{label}</span>
                  {key && <kbd className="wide-only">{keyName(key)}</kbd>}
                </PaletteItem>
              ))}
          </PaletteGroup>
          <PaletteGroup title="Pages">
            {links
              .filter(({ href, label, project }) => href !== "/" && found(label, project))
              .map(({ href, label, project, icon: Icon }) => (
                <PaletteItem key={href} id={href} run={() => navigate(href)}>
                  <Icon />
                  <span className="grow truncate">{label}</span>
                  <span className="muted small truncate">{project}</span>
                </PaletteItem>
              ))}
          </PaletteGroup>
          <Slot of={paletteSources} props={{ query }} />
        </Command.List>
      </Command>
    </Dialog>
  );
}

export function PaletteGroup({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return <Command.Group heading={<div className="menu-label">{title}</div>}>{children}</Command.Group>;
}

export function PaletteItem({ id, run, children }: { id: string; run: () => unknown; children: ReactNode }) {
  const select = () => {
    closeDialog();
    setTimeout(run); // after the dialog has given the focus back, which the command may want
  };
  return (
    <Command.Item className="menu-item" value={id} onSelect={select}>
      {children}
    </Command.Item>
  );
}
