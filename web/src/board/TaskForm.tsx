import { useState } from "react";
import { type Task, tasks, useBoard } from "../api/board";
import { Output } from "../text/Output";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { SelectField, TextField } from "../ui/fields";
import { isOpen } from "./groups";
import { type BoardProps, changed } from "./parts";
import { useAgentOptions } from "./Queue";

const priorities = ["", "Urgent", "High", "Normal", "Low", "Someday"];

const blank = {
  title: "",
  description: "",
  priority: 3,
  estimate_minutes: 0,
  depends_on: [] as string[],
  branch: "",
  base: "",
  agent: "",
  model: "",
};

/** Edits a task or, without one, adds one. */
export function TaskForm({ project, task }: BoardProps & { task?: Task }) {
  const before = { ...blank, ...task };
  const [needs, setNeeds] = useState(before.depends_on);
  const agents = useAgentOptions("Default", before.agent);
  const levels = [...new Set([1, 2, 3, 4, 5, before.priority])].map((level) => ({
    value: String(level),
    label: `P${level} ${priorities[level] ?? ""}`,
  }));

  const save = (field: (name: string) => string) => {
    const after = {
      title: field("title"),
      description: field("description"),
      priority: Number(field("priority")),
      estimate_minutes: Number(field("estimate")),
      depends_on: needs,
      branch: field("branch").trim(),
      base: field("base").trim(),
      agent: field("agent"),
      model: field("model").trim(),
    };
    return task ? tasks.change(task.id, changed(before, after)) : tasks.add(project, after);
  };
  return (
    <FormDialog
      wide
      title={task ? `Task ${task.id}` : "New task"}
      action={task ? "Save" : "Add"}
      submit={save}
    >
      <Field label="Title" name="title" required spellCheck defaultValue={before.title} />
      <TextField label="Description" name="description" rows={5} defaultValue={before.description} />
      <div className="fields">
        <SelectField label="Priority" name="priority" options={levels} defaultValue={before.priority} />
        <Field
          label="Estimate, in minutes"
          name="estimate"
          type="number"
          min={0}
          defaultValue={task?.estimate_minutes}
        />
        <Field label="Branch" name="branch" placeholder="A new one" defaultValue={before.branch} />
        <Field label="Base" name="base" placeholder="The queue's" defaultValue={before.base} />
        <SelectField label="Agent" name="agent" options={agents} defaultValue={before.agent} />
        <Field label="Model" name="model" placeholder="The queue's" defaultValue={before.model} />
      </div>
      <Dependencies {...{ project, task, needs, setNeeds }} />
      {task?.reason && (
        <div className="card rows">
          <Output text={task.reason} preview={8} from="start" />
        </div>
      )}
    </FormDialog>
  );
}

interface DependenciesProps extends BoardProps {
  task?: Task;
  needs: string[];
  setNeeds: (ids: string[]) => void;
}

function Dependencies({ project, task, needs, setNeeds }: DependenciesProps) {
  const all = useBoard("tasks", project);
  const titles = new Map(all.map(({ id, title }) => [id, title]));
  const open = all.filter((other) => other.id !== task?.id && isOpen(other)).map(({ id }) => id);
  const offered = [...new Set([...(task?.depends_on ?? []), ...open, ...needs])];
  if (offered.length === 0) return null;
  return (
    <fieldset className="dependencies">
      <legend>Starts after</legend>
      <div className="card rows">
        {offered.map((id) => (
          <label key={id} className="row">
            <input
              type="checkbox"
              checked={needs.includes(id)}
              onChange={({ target }) =>
                setNeeds(target.checked ? [...needs, id] : needs.filter((other) => other !== id))
              }
            />
            <span className="muted figure">{id}</span> <span className="truncate">{titles.get(id)}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
