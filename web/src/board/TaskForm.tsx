import { useState } from "react";
import { byNumber, type Task, tasks, useBoard } from "../api/board";
import { Output } from "../text/Output";
import { EditDialog } from "../ui/EditDialog";
import { Field, SelectField, TextField } from "../ui/Field";
import { FormDialog, type FormProps } from "../ui/FormDialog";
import { type Fields, readFields } from "../ui/form";
import { isOpen } from "./groups";
import type { BoardProps } from "./parts";
import { AgentField } from "./QueueForm";

const priorities = ["", "Urgent", "High", "Normal", "Low", "Someday"];

const inOrder = (ids: string[]) => ids.toSorted((a, b) => byNumber({ id: a }, { id: b }));

function fieldsOf(task: Partial<Task> = {}) {
  const { title = "", description = "", branch = "", base = "", agent = "", model = "" } = task;
  const [priority, estimate] = [String(task.priority ?? 3), String(task.estimate_minutes ?? "")];
  const needs = inOrder(task.depends_on ?? []).join("\n");
  return { title, description, priority, estimate, needs, branch, base, agent, model };
}

/** What the daemon takes for some of the form's fields. */
function bodyOf({ title, description, priority, estimate, needs, branch, base, agent, model }: Fields) {
  const number = (text?: string) => (text === undefined ? undefined : Number(text));
  return {
    title,
    description,
    priority: number(priority),
    estimate_minutes: number(estimate),
    depends_on: needs?.split("\n").filter(Boolean),
    branch: branch?.trim(),
    base: base?.trim(),
    agent,
    model: model?.trim(),
  };
}

type Props = BoardProps & { task?: Task };

/** Edits a task or, without one, adds one. */
export function TaskForm({ project, task }: Props) {
  const inputs = <Inputs project={project} task={task} />;
  if (task) {
    const save = (edits: Fields, expected_version: number) =>
      tasks.change(task.id, { ...bodyOf(edits), expected_version });
    return (
      <EditDialog title={`Task ${task.id}`} item={task} fields={fieldsOf} save={save}>
        {inputs}
      </EditDialog>
    );
  }
  const add: FormProps["submit"] = (field, _signal, { element }) =>
    tasks.add(project, { ...bodyOf(readFields(element)), title: field("title") });
  return (
    <FormDialog wide title="New task" action="Add" submit={add}>
      {inputs}
    </FormDialog>
  );
}

function Inputs({ project, task }: Props) {
  const before = fieldsOf(task);
  const levels = [...new Set(["1", "2", "3", "4", "5", before.priority])].map((value) => ({
    value,
    label: `P${value} ${priorities[Number(value)] ?? ""}`,
  }));
  return (
    <>
      <Field label="Title" name="title" required spellCheck defaultValue={before.title} />
      <TextField label="Description" name="description" rows={5} defaultValue={before.description} />
      <div className="fields">
        <SelectField label="Priority" name="priority" options={levels} defaultValue={before.priority} />
        <Field
          label="Estimate, in minutes"
          name="estimate"
          type="number"
          min={0}
          defaultValue={before.estimate}
        />
        <Field label="Branch" name="branch" placeholder="A new one" defaultValue={before.branch} />
        <Field label="Base" name="base" placeholder="The queue's" defaultValue={before.base} />
        <AgentField label="Agent" name="agent" none="Default" chosen={before.agent} />
        <Field label="Model" name="model" placeholder="The queue's" defaultValue={before.model} />
      </div>
      <Dependencies project={project} task={task} />
      {task?.reason && <Output text={task.reason} preview={8} from="start" boxed />}
    </>
  );
}

/** A task that is done is offered too, since one that starts after it builds on its branch. */
function Dependencies({ project, task }: Props) {
  const others = new Map(useBoard("tasks", project).map((other) => [other.id, other]));
  const needs = task?.depends_on ?? [];
  // As of the opening, so that no tick goes with a row.
  const [offered] = useState(() => {
    const usable = [...others.values()].filter(({ id, status }) => id !== task?.id && status !== "cancelled");
    return inOrder([...new Set([...needs, ...usable.map(({ id }) => id)])]);
  });
  if (offered.length === 0) return null;
  return (
    <fieldset className="dependencies">
      <legend className="caption">Starts after</legend>
      <div className="card rows">
        {offered.map((id) => {
          const other = others.get(id);
          return (
            <label key={id} className="row">
              <input type="checkbox" name="needs" value={id} defaultChecked={needs.includes(id)} />
              <span className="muted figure">{id}</span> <span className="truncate">{other?.title}</span>
              {other && !isOpen(other) && <span className="badge">{other.status}</span>}
            </label>
          );
        })}
      </div>
    </fieldset>
  );
}
