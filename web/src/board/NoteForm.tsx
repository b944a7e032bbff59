import { Activity, CircleHelp, Hand, Lightbulb, OctagonAlert, Rocket, Search, Signpost } from "lucide-react";
import { type Note, notes, useBoard } from "../api/board";
import { Markdown } from "../text/Markdown";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { SelectField, TextField } from "../ui/fields";
import { type BoardProps, changed } from "./parts";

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

const severities = ["", "low", "medium", "high", "critical"].map((value) => ({
  value,
  label: value || "None",
}));

/** Edits a note or, without one, adds one. */
export function NoteForm({ project, note }: BoardProps & { note?: Note }) {
  const workers = useBoard("workers", project).map(({ id, persona }) => ({ value: id, label: persona }));
  const save = (field: (name: string) => string) => {
    const after = { content: field("content"), severity: field("severity"), file: field("file").trim() };
    if (note) return notes.change(note.id, changed({ severity: "", file: "", ...note }, after));
    return notes.add(project, {
      ...after,
      kind: field("kind") as Note["kind"],
      severity: (after.severity as Note["severity"]) || undefined,
      for_worker: field("for"),
    });
  };
  return (
    <FormDialog
      wide
      title={note ? `${kinds[note.kind].label} ${note.id}` : "New note"}
      action={note ? "Save" : "Add"}
      submit={save}
    >
      <TextField label="Note" name="content" required rows={4} defaultValue={note?.content} />
      <div className="fields">
        {!note && (
          <>
            <SelectField
              label="Kind"
              name="kind"
              options={Object.entries(kinds).map(([value, { label }]) => ({ value, label }))}
            />
            <SelectField label="For" name="for" options={[{ value: "", label: "Everyone" }, ...workers]} />
          </>
        )}
        <SelectField label="Severity" name="severity" options={severities} defaultValue={note?.severity} />
        <Field label="File" name="file" defaultValue={note?.file} />
      </div>
    </FormDialog>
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
