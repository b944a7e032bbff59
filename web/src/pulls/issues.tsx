import { type Task, tasks } from "../api/board";
import { pulls } from "../api/pulls";
import { Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import { toast } from "../ui/toast";

export function ImportIssues({ project }: { project: string }) {
  const submit = async (field: (name: string) => string, signal: AbortSignal) => {
    const issues = field("issues")
      .split(/[\s,]+/)
      .filter(Boolean);
    const { items, known } = await pulls.importIssues(project, { issues, label: field("label") }, signal);
    if (items.length + known.length === 0) throw new Error("No open issue has that label.");
    toast(
      `Added ${plural(items.length, "task")}${known.length > 0 ? `; ${known.length} imported before` : ""}`,
    );
  };
  return (
    <FormDialog title="Import issues" subject={project} action="Import" submit={submit}>
      <p className="muted">Each becomes a task once. No agent sees it until you have approved it.</p>
      <Field label="Numbers or addresses" name="issues" placeholder="12, 15" />
      <Field label="Or every open issue with the label" name="label" />
    </FormDialog>
  );
}

/** Shows an imported task as plain text, since Markdown can hide words. */
export function Approve({ task: { id, title, description } }: { task: Task }) {
  return (
    <FormDialog
      wide
      title={`Let agents have ${id}`}
      action="Approve"
      submit={() => tasks.change(id, { approved: true })}
    >
      <h3 className="plain-text">{title}</h3>
      <p className="plain-text">{description}</p>
    </FormDialog>
  );
}
