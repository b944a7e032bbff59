import { isValidElement, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { Button } from "./Button";
import { Dialog, openDialog, useClose } from "./Dialog";
import { Failure } from "./Failure";
import { type Fields, formDraft, readFields, writeFields } from "./form";
import { toastFailure } from "./toast";
import { useTask } from "./useTask";

/** A form while it is open. */
export interface OpenForm {
  element: HTMLFormElement;
  /** What the fields held before the user changed them, also if that was before a reload. */
  base: Fields;
  /** Stores the draft, after a change that the user did not type. */
  keep: () => void;
}

export interface FormProps {
  title: string;
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  wide?: boolean;
  /** Tells its draft from those of other forms on the page, if the title does not. */
  subject?: string;
  /**
   * Gets the text of a field by its name. When this succeeds the dialog closes, or gives way to the
   * one that it returns. If not, the dialog shows why. Slow work passes the signal on, so that closing
   * the dialog calls it off.
   */
  submit: (field: (name: string) => string, signal: AbortSignal, form: OpenForm) => unknown;
  /** Shows a failure that deserves more than its message and its remedy. */
  explain?: (error: unknown, clear: () => void) => ReactNode;
  onCancel?: () => void;
  children: ReactNode;
}

/** A dialog that asks for a confirmation or for a few fields, and then does one thing. Only Cancel discards what was typed. */
export function FormDialog({
  title,
  action,
  danger,
  wide,
  subject = "",
  submit,
  explain,
  onCancel,
  children,
}: FormProps) {
  const task = useTask();
  const close = useClose();
  const form = useRef<OpenForm>(null);
  const [draft] = useState(() => formDraft(`${location.pathname} ${subject} ${title}`));
  const [kept] = useState(draft.read);

  const attach = useCallback(
    (element: HTMLFormElement | null) => {
      if (!element || element === form.current?.element) return;
      const base = readFields(element);
      for (const name in kept?.typed) base[name] = kept.base[name] ?? "";
      writeFields(element, kept?.typed ?? {});
      form.current = { element, base, keep: () => draft.keep(element, base) };
    },
    [draft, kept],
  );

  const call = useRef<AbortController>(null);
  useEffect(() => () => call.current?.abort(), []);

  // Work that takes no signal goes on after its dialog was closed.
  const finish = async (open: OpenForm) => {
    const fields = readFields(open.element);
    call.current = new AbortController();
    const { signal } = call.current;
    try {
      const next = await submit((name) => fields[name] ?? "", signal, open);
      draft.drop();
      close();
      if (isValidElement(next) && !signal.aborted) openDialog(next);
    } catch (error) {
      if (!signal.aborted) throw error;
      if (error !== signal.reason) toastFailure(error);
    }
  };
  const cancel = () => {
    draft.drop();
    close();
    onCancel?.();
  };
  return (
    <Dialog title={title} className={wide ? "wide" : ""}>
      <form
        ref={attach}
        className="stack"
        onChange={() => form.current?.keep()}
        onSubmit={(event) => {
          event.preventDefault();
          const open = form.current;
          if (open) task.run(() => finish(open));
        }}
      >
        {children}
        {task.error
          ? (explain?.(task.error, task.clear) ?? <Failure error={task.error} mended={task.clear} />)
          : null}
        <div className="dialog-actions row wrap">
          {kept && <p className="grow muted small">This has what you typed last time. Cancel discards it.</p>}
          <Button onClick={cancel}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} disabled={task.busy}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
