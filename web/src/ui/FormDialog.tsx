import { isValidElement, type ReactNode, useEffect, useRef, useState } from "react";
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
   * one that it returns. If not, the dialog shows why. Slow work passes the signal on, so that closing
   * the dialog calls it off.
   */
  submit: (field: (name: string) => string, signal: AbortSignal) => unknown;
  /** Shows a failure that deserves more than its message. */
  explain?: (error: unknown) => ReactNode;
  children: ReactNode;
}

/** A dialog that asks for a confirmation or for a few fields, and then does one thing. */
export function FormDialog({ title, action, danger, wide, submit, explain, children }: Props) {
  const task = useTask();
  const form = useRef<HTMLFormElement>(null);
  const [failure, setFailure] = useState<unknown>();

  const call = useRef<AbortController>(null);
  useEffect(() => () => call.current?.abort(), []);

  // Work that takes no signal goes on after its dialog was closed, and another may be open by then.
  const finish = async (fields: FormData) => {
    call.current = new AbortController();
    try {
      const next = await submit((name) => String(fields.get(name) ?? ""), call.current.signal);
      if (form.current) openDialog(isValidElement(next) ? next : null);
    } catch (error) {
      if (error === call.current.signal.reason) return;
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
