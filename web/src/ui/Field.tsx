import { type ComponentProps, type ReactNode, useId } from "react";
import type { Option } from "./Menu";

/** A labelled input. Children go under it: a hint, or suggestions. */
export function Field({ label, children, ...input }: ComponentProps<"input"> & { label: string }) {
  const id = useId();
  return (
    <div className="field stack">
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

export function TextField({ label, ...area }: ComponentProps<"textarea"> & { label: string }) {
  const id = useId();
  return (
    <div className="field stack">
      <label htmlFor={id}>{label}</label>
      <textarea id={id} className="input" rows={3} {...area} />
    </div>
  );
}

type SelectProps = ComponentProps<"select"> & { label: string; options: Option<string>[] };

export function SelectField({ label, options, ...select }: SelectProps) {
  const id = useId();
  return (
    <div className="field stack">
      <label htmlFor={id}>{label}</label>
      <select id={id} className="input" {...select}>
        {options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

interface RadiosProps {
  label: string;
  name: string;
  options: Option<string>[];
  /** The first option by default. */
  initial?: string;
  inline?: boolean;
}

export function Radios({ label, name, options, initial = options[0]?.value, inline }: RadiosProps) {
  return (
    <fieldset className={inline ? "row wrap" : "stack tight"} aria-label={label}>
      {options.map((option) => (
        <Choice
          key={option.value}
          type="radio"
          name={name}
          defaultChecked={option.value === initial}
          {...option}
        />
      ))}
    </fieldset>
  );
}
