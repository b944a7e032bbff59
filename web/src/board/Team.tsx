import { Lock, LogOut, Plug, X } from "lucide-react";
import { board, type Claim, useBoard, type Worker } from "../api/board";
import { useOverview } from "../api/live";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { SessionIcon } from "../ui/Status";
import { type BoardProps, Panel, Who } from "./parts";

/** Who is present, and which files they hold. */
export function Team({ project }: BoardProps) {
  const workers = useBoard("workers", project).toSorted((a, b) => a.persona.localeCompare(b.persona));
  const claims = useBoard("claims", project);
  const own = claims.filter(({ holder }) => holder.kind === "user");
  const claim = () => openDialog(<ClaimFiles project={project} />);
  return (
    <Panel
      title="Present"
      tools={<IconButton icon={Lock} label="Claim files for yourself" onClick={claim} />}
    >
      {workers.length === 0 && <p className="muted">No agent is at work in this project.</p>}
      {workers.map((worker) => (
        <Member
          key={worker.id}
          worker={worker}
          claims={claims.filter(({ holder }) => holder.worker_id === worker.id)}
        />
      ))}
      {own.length > 0 && (
        <article className="member" aria-label="You">
          <div className="row">
            <Lock className="status" />
            <strong>You</strong>
          </div>
          <Claims claims={own} />
        </article>
      )}
    </Panel>
  );
}

function Member({ worker, claims }: { worker: Worker; claims: Claim[] }) {
  const { id, persona, session_id = "" } = worker;
  const session = useOverview(({ sessions }) => sessions[session_id]);
  const doing = worker.activity || session?.activity || session?.title;
  const dismiss = () =>
    openDialog(
      <FormDialog title={`Dismiss ${persona}?`} action="Dismiss" danger submit={() => board.dismiss(id)}>
        <p>Its work session ends, and its tasks and files are released.</p>
      </FormDialog>,
    );
  return (
    <article className="member" aria-label={persona}>
      <div className="row">
        {session ? (
          <SessionIcon session={session} />
        ) : (
          <Plug className="status" role="img" aria-label="An outside agent" />
        )}
        <strong>
          <Who actor={{ kind: "agent", name: persona, session_id }} />
        </strong>
        <span className="grow muted small truncate">
          {[worker.role, worker.agent, worker.branch].filter(Boolean).join(" · ")}
        </span>
        {!session_id && <IconButton icon={LogOut} label={`Dismiss ${persona}`} onClick={dismiss} />}
      </div>
      {doing && (
        <p className="muted small truncate" title={doing}>
          {doing}
        </p>
      )}
      <Claims claims={claims} />
    </article>
  );
}

function Claims({ claims }: { claims: Claim[] }) {
  return claims.map(({ id, path, edits = [] }) => (
    <div key={id} className="claim">
      <div className="row">
        <code className="grow truncate" title={path}>
          {path}
        </code>
        <IconButton icon={X} label={`Release ${path}`} onClick={() => board.release(id)} />
      </div>
      {edits.length > 0 && (
        <p className="warn small">
          {[...new Set(edits.map(({ name }) => name))].join(", ")} edited it anyway
        </p>
      )}
    </div>
  ));
}

function ClaimFiles({ project }: BoardProps) {
  const claim = (field: (name: string) => string) =>
    board.claim(
      project,
      field("paths")
        .split("\n")
        .map((path) => path.trim())
        .filter(Boolean),
    );
  return (
    <FormDialog title="Claim files for yourself" action="Claim" submit={claim}>
      <p>An agent that asks for one of them is refused, and one that edits it anyway is warned.</p>
      <TextField label="Files, folders or globs, one on a line" name="paths" required spellCheck={false} />
    </FormDialog>
  );
}
