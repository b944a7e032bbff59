import { type ComponentProps, useId } from "react";
import { Choice } from "./Field";
import type { Option } from "./Menu";
import "./data.css";

export function TextField({ label, ...area }: ComponentProps<"textarea"> & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea id={id} className="input" rows={3} {...area} />
    </div>
  );
}

type SelectProps = ComponentProps<"select"> & { label: string; options: Option<string>[] };

export function SelectField({ label, options, ...select }: SelectProps) {
  const id = useId();
  return (
    <div className="field">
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
