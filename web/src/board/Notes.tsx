import { Check, Pencil, Reply, RotateCcw, StickyNote } from "lucide-react";
import { useState } from "react";
import { type Note, notes, useBoard } from "../api/board";
import { Markdown } from "../text/Markdown";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { ActionMenu } from "../ui/Menu";
import { Empty } from "../ui/Page";
import { Select } from "../ui/Select";
import { Ago } from "../ui/Time";
import { attempt } from "../ui/toast";
import { callsForUser } from "./groups";
import { Answer, kindOptions, kinds, NoteForm } from "./NoteForm";
import { type BoardProps, deletion, useHistory, Who } from "./parts";

const statuses = [
  { value: "open", label: "Open" },
  { value: "resolved", label: "Resolved" },
  { value: "", label: "Open and resolved" },
];

const STEP = 50;

export function Notes({ project }: BoardProps) {
  const { all, more, refresh } = useHistory(["notes", project], useBoard("notes", project), () =>
    notes.list(project),
  );
  const [kind, setKind] = useState("");
  const [status, setStatus] = useState("");
  const [limit, setLimit] = useState(STEP);
  const rank = (note: Note) =>
    Number(callsForUser(note)) + Number(note.status === "open" && note.kind !== "progress");
  const shown = all
    .filter((note) => (!kind || note.kind === kind) && (!status || note.status === status))
    .reverse()
    .sort((a, b) => rank(b) - rank(a));

  return (
    <>
      <div className="row">
        <Select
          label="Kind"
          options={[{ value: "", label: "All kinds" }, ...kindOptions]}
          value={kind}
          onChange={setKind}
        />
        <Select label="Status" options={statuses} value={status} onChange={setStatus} />
      </div>
      {shown.length === 0 ? (
        <Empty icon={StickyNote} title={all.length ? "No such notes" : "No notes"}>
          <p>You and the agents leave decisions, findings and questions here for each other.</p>
        </Empty>
      ) : (
        <ul className="card rows" aria-label="Notes">
          {shown.slice(0, limit).map((note) => (
            <NoteRow key={note.id} note={note} refresh={refresh} />
          ))}
        </ul>
      )}
      {shown.length > limit ? <Button onClick={() => setLimit(limit + STEP)}>Show more</Button> : more}
    </>
  );
}

const severities = { low: "", medium: "", high: "warn", critical: "bad" };

function NoteRow({ note, refresh }: { note: Note; refresh: () => void }) {
  const { id, kind, state, severity, resolved_by } = note;
  const { label, icon: Icon } = kinds[kind];
  const resolvable = kind !== "deployment" && kind !== "progress";
  const open = resolvable && note.status === "open";
  const asked = open && kind === "question" && note.author.kind !== "user";
  const move = (status: Note["status"]) => () => attempt(notes.change(id, { status }));
  const edit = () => openDialog(<NoteForm project={note.project_id} note={note} />);
  const answer = () => openDialog(<Answer note={note} />);
  const remove = () => notes.remove(id).then(refresh);

  return (
    <li className={`note-row ${note.status}`} aria-label={`${label} ${id}`}>
      <Icon className={callsForUser(note) ? "warn" : "muted"} />
      <div className="facts muted small">
        <strong>{label}</strong>
        <span>
          <Who actor={note.author} />
          {note.for && (
            <>
              {" → "}
              <Who actor={note.for} />
            </>
          )}
        </span>
        <Ago time={note.created_at} />
        {severity && <span className={`badge ${severities[severity]}`}>{severity}</span>}
        {state && (
          <span className={`badge ${state === "failed" ? "bad" : state === "deployed" ? "good" : ""}`}>
            {state}
          </span>
        )}
      </div>
      <div className="note-tools">
        {asked ? (
          <Button onClick={answer}>Answer…</Button>
        ) : (
          open && (
            <Button variant="quiet" onClick={move("resolved")}>
              Resolve
            </Button>
          )
        )}
        <ActionMenu
          label={`Actions for ${id}`}
          actions={[
            { label: "Edit…", icon: Pencil, run: edit },
            open && !asked && { label: "Resolve with a reply…", icon: Reply, run: answer },
            asked && { label: "Resolve without an answer", icon: Check, run: move("resolved") },
            resolvable && !open && { label: "Reopen", icon: RotateCcw, run: move("open") },
            deletion(id, note.content, remove),
          ]}
        />
      </div>
      <div className="note-body stack tight">
        <Markdown text={note.content} />
        {note.file && <code className="muted plain-text">{note.file}</code>}
        {(note.answer || (resolved_by && !state)) && (
          <div className="note-answer">
            {resolved_by && (
              <p className="muted small">
                {kind === "question" && note.answer ? "Answered" : "Resolved"} by <Who actor={resolved_by} />
              </p>
            )}
            {note.answer && <Markdown text={note.answer} />}
          </div>
        )}
      </div>
    </li>
  );
}
