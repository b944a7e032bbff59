import { useRef } from "react";
import { type Handoff, handoffs } from "../api/board";
import { ApiError } from "../api/client";
import { FormDialog } from "../ui/FormDialog";
import { TextField } from "../ui/fields";
import { type BoardProps, changed } from "./parts";

/** Saves a new version of a handoff or, without one, the project's first. */
export function HandoffForm({ project, handoff }: BoardProps & { handoff?: Handoff }) {
  const { last_summary = "", key_context = "", open_todos = [] } = handoff ?? {};
  const before = { last_summary, key_context, todos: open_todos.join("\n") };
  const expected = useRef(handoff?.version ?? 0);
  const save = async (field: (name: string) => string) => {
    const after = {
      last_summary: field("summary"),
      todos: field("todos"),
      key_context: field("context"),
    };
    const edits = changed(before, after);
    if (Object.keys(edits).length === 0) return;
    const { todos, ...texts } = edits;
    try {
      await handoffs.save(project, handoff?.branch ?? "", {
        ...texts,
        open_todos: todos?.split("\n"),
        expected_version: expected.current,
      });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale_version")) throw error;
      const { author, version } = (error.data as { current: Handoff }).current;
      expected.current = version;
      throw new Error(
        `${author.name} saved version ${version} meanwhile. Save again to put your edits on top of it.`,
      );
    }
  };
  return (
    <FormDialog wide title={`Handoff of ${handoff?.branch || "the project"}`} action="Save" submit={save}>
      <TextField label="Summary" name="summary" defaultValue={before.last_summary} />
      <TextField label="Still to do, one on a line" name="todos" rows={4} defaultValue={before.todos} />
      <TextField label="Context" name="context" rows={6} defaultValue={before.key_context} />
    </FormDialog>
  );
}
