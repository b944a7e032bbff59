import { isValidElement, type ReactNode, useRef, useState } from "react";
import { Button } from "./Button";
import { closeDialog, Dialog, openDialog } from "./Dialog";
import { Notice } from "./Notice";
import { messageOf, toast } from "./toast";
import { useTask } from "./useTask";

interface Props {
  title: string;
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  wide?: boolean;
  /**
   * Gets the text of a field by its name. When this succeeds the dialog closes, or gives way to the
   * one that it returns. If not, the dialog shows why.
   */
  submit: (field: (name: string) => string) => unknown;
  /** Shows a failure that deserves more than its message. */
  explain?: (error: unknown) => ReactNode;
  children: ReactNode;
}

/** A dialog that asks for a confirmation or for a few fields, and then does one thing. */
export function FormDialog({ title, action, danger, wide, submit, explain, children }: Props) {
  const task = useTask();
  const form = useRef<HTMLFormElement>(null);
  const [failure, setFailure] = useState<unknown>();

  // Slow work goes on after its dialog was closed, and another may be open by then.
  const finish = async (fields: FormData) => {
    try {
      const next = await submit((name) => String(fields.get(name) ?? ""));
      if (form.current) openDialog(isValidElement(next) ? next : null);
    } catch (error) {
      if (!form.current) toast(messageOf(error), "bad");
      setFailure(error);
      throw error;
    }
  };
  return (
    <Dialog title={title} className={wide ? "wide" : ""}>
      <form
        ref={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const fields = new FormData(event.currentTarget);
          task.run(() => finish(fields));
        }}
      >
        {children}
        {task.error && (explain?.(failure) ?? <Notice tone="bad">{task.error}</Notice>)}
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
