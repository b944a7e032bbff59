import { type ComponentProps, type ReactNode, useId } from "react";

/** A labelled input. Children go under it: a hint, or suggestions. */
export function Field({ label, children, ...input }: ComponentProps<"input"> & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="input"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        {...input}
      />
      {children}
    </div>
  );
}

/** A radio button or a check box, with a line that explains it. */
export function Choice({
  label,
  hint,
  ...input
}: ComponentProps<"input"> & { label: string; hint?: ReactNode }) {
  return (
    <label className="choice">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <span className="muted small">{hint}</span>}
      </span>
    </label>
  );
}
