import { type Handoff, handoffs } from "../api/board";
import { EditDialog } from "../ui/EditDialog";
import { TextField } from "../ui/Field";
import type { Fields } from "../ui/form";
import type { BoardProps } from "./parts";

const blank = { version: 0, last_summary: "", key_context: "", open_todos: [] as string[] };

const fieldsOf = ({ last_summary, key_context, open_todos }: typeof blank) => ({
  last_summary,
  key_context,
  todos: open_todos.join("\n"),
});

/** Saves a new version of a handoff or, without one, the project's first. */
export function HandoffForm({ project, handoff }: BoardProps & { handoff?: Handoff }) {
  const before = fieldsOf(handoff ?? blank);
  const save = ({ todos, ...texts }: Fields, expected_version: number) =>
    handoffs.save(project, handoff?.branch ?? "", {
      ...texts,
      open_todos: todos?.split("\n"),
      expected_version,
    });
  return (
    <EditDialog
      title={`Handoff of ${handoff?.branch || "the project"}`}
      item={handoff ?? blank}
      fields={fieldsOf}
      save={save}
    >
      <TextField label="Summary" name="last_summary" defaultValue={before.last_summary} />
      <TextField label="Still to do, one on a line" name="todos" rows={4} defaultValue={before.todos} />
      <TextField label="Context" name="key_context" rows={6} defaultValue={before.key_context} />
    </EditDialog>
  );
}
