// What the parts of the board share.
import { Ellipsis } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { type Actor, byNumber } from "../api/board";
import { useFresh } from "../api/fresh";
import type { Command } from "../app/commands";
import { sessionPath } from "../session/sessions";
import { IconButton } from "../ui/Button";
import { Failure } from "../ui/Failure";
import { FormDialog } from "../ui/FormDialog";
import { Menu, MenuItem } from "../ui/Menu";

export interface BoardProps {
  project: string;
}

/** An actor's name, which leads to its session if it has one. */
export function Who({ actor: { kind, name, session_id } }: { actor: Actor }) {
  if (kind === "user") return "you";
  return session_id ? <Link href={sessionPath(session_id)}>{name}</Link> : name;
}

/** A card beside the board's list. */
export function Panel({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section className="card panel" aria-label={title}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

export function Actions({ of, commands }: { of: string; commands: (Command | false | undefined)[] }) {
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${of}`} />}>
      {commands.map(
        (command) =>
          command && (
            <MenuItem key={command.label} icon={command.icon} danger={command.danger} onSelect={command.run}>
              {command.label}
            </MenuItem>
          ),
      )}
    </Menu>
  );
}

export function Delete({ id, text, remove }: { id: string; text: string; remove: (id: string) => unknown }) {
  return (
    <FormDialog title={`Delete ${id}?`} action="Delete" danger submit={() => remove(id)}>
      <p className="clamp plain-text">{text}</p>
      <p className="muted">This cannot be undone.</p>
    </FormDialog>
  );
}

/** The overview forgets what was closed over a week ago. This adds it to `live` when `more` is pressed. */
export function useHistory<T extends { id: string }>(key: string[], live: T[], list: () => Promise<T[]>) {
  const [wanted, setWanted] = useState(false);
  const { data, error, refresh } = useFresh(wanted && key, list, live);
  const all = useMemo(
    () => [...new Map([...(data ?? []), ...live].map((item) => [item.id, item])).values()].sort(byNumber),
    [data, live],
  );
  const more = wanted ? (
    <Failure error={error} />
  ) : (
    <button type="button" className="history muted small" onClick={() => setWanted(true)}>
      Show what was closed over a week ago
    </button>
  );
  return { all, more, refresh };
}
