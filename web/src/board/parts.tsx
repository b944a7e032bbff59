// What the parts of the board share.
import { Trash2 } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { type Actor, byNumber } from "../api/board";
import { useFresh } from "../api/fresh";
import { sessionPath } from "../session/sessions";
import { openDialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { FormDialog } from "../ui/FormDialog";
import type { Action } from "../ui/Menu";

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
    <section className="card panel stack tight" aria-label={title}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

/** The action that deletes a task or a note, once the user has confirmed that. */
export function deletion(id: string, text: string, remove: () => unknown): Action {
  const confirm = (
    <FormDialog title={`Delete ${id}?`} action="Delete" danger submit={remove}>
      <p className="clamp plain-text">{text}</p>
      <p className="muted">This cannot be undone.</p>
    </FormDialog>
  );
  return { label: "Delete…", icon: Trash2, danger: true, run: () => openDialog(confirm) };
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
