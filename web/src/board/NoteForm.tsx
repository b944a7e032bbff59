import { Activity, CircleHelp, Hand, Lightbulb, OctagonAlert, Rocket, Search, Signpost } from "lucide-react";
import { type Note, notes, useBoard } from "../api/board";
import { Markdown } from "../text/Markdown";
import { EditDialog } from "../ui/EditDialog";
import { Field, SelectField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import type { Fields } from "../ui/form";
import type { BoardProps } from "./parts";

export const kinds = {
  decision: { label: "Decision", icon: Signpost },
  question: { label: "Question", icon: CircleHelp },
  request: { label: "Request", icon: Hand },
  blocker: { label: "Blocker", icon: OctagonAlert },
  finding: { label: "Finding", icon: Search },
  idea: { label: "Idea", icon: Lightbulb },
  progress: { label: "Progress", icon: Activity },
  deployment: { label: "Deployment", icon: Rocket },
};

export const kindOptions = Object.entries(kinds).map(([value, { label }]) => ({ value, label }));

const severities = ["", "low", "medium", "high", "critical"].map((value) => ({
  value,
  label: value || "None",
}));

const fieldsOf = ({ content, severity, file = "" }: Note) => ({ content, severity: severity ?? "", file });

/** Edits a note or, without one, adds one. */
export function NoteForm({ project, note }: BoardProps & { note?: Note }) {
  const inputs = <Inputs project={project} note={note} />;
  if (note) {
    const save = (edits: Fields, expected_version: number) =>
      notes.change(note.id, { ...edits, file: edits.file?.trim(), expected_version });
    return (
      <EditDialog title={`${kinds[note.kind].label} ${note.id}`} item={note} fields={fieldsOf} save={save}>
        {inputs}
      </EditDialog>
    );
  }
  const add = (field: (name: string) => string) =>
    notes.add(project, {
      content: field("content"),
      file: field("file").trim(),
      kind: field("kind") as Note["kind"],
      severity: (field("severity") as Note["severity"]) || undefined,
      for_worker: field("for"),
    });
  return (
    <FormDialog wide title="New note" action="Add" submit={add}>
      {inputs}
    </FormDialog>
  );
}

function Inputs({ project, note }: BoardProps & { note?: Note }) {
  const workers = useBoard("workers", project).map(({ id, persona }) => ({ value: id, label: persona }));
  return (
    <>
      <TextField label="Note" name="content" required rows={4} defaultValue={note?.content} />
      <div className="fields">
        {!note && (
          <>
            <SelectField label="Kind" name="kind" options={kindOptions} />
            <SelectField label="For" name="for" options={[{ value: "", label: "Everyone" }, ...workers]} />
          </>
        )}
        <SelectField label="Severity" name="severity" options={severities} defaultValue={note?.severity} />
        <Field label="File" name="file" defaultValue={note?.file} />
      </div>
    </>
  );
}

export function Answer({ note }: { note: Note }) {
  const action = note.kind === "question" ? "Answer" : "Resolve";
  return (
    <FormDialog
      wide
      title={`${action} ${note.id}`}
      action={action}
      submit={(field) => notes.change(note.id, { answer: field("answer") })}
    >
      <Markdown text={note.content} />
      <TextField label="Your reply" name="answer" required />
    </FormDialog>
  );
}
