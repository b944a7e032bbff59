import type { ReactNode } from "react";
import { Button } from "./Button";
import { closeDialog, Dialog } from "./Dialog";
import { Notice } from "./Notice";
import { useTask } from "./useTask";

interface Props {
  title: string;
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  /** Gets the text of a field by its name. The dialog closes when this succeeds, and shows why if not. */
  submit: (field: (name: string) => string) => unknown;
  children: ReactNode;
}

/** A dialog that asks for a confirmation or for a few fields, and then does one thing. */
export function FormDialog({ title, action, danger, submit, children }: Props) {
  const task = useTask();
  return (
    <Dialog title={title}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          task.run(async () => {
            await submit((name) => String(form.get(name) ?? ""));
            closeDialog();
          });
        }}
      >
        {children}
        {task.error && <Notice tone="bad">{task.error}</Notice>}
        <div className="dialog-actions">
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} disabled={task.busy}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
