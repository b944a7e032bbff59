import { ChevronDown, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Button, IconButton } from "./Button";
import { Menu, MenuOptions, type Option } from "./Menu";

interface Props<T extends string, O> {
  label: string;
  options: O[];
  value: T;
  onChange: (value: T) => void;
}

/** A button that names the chosen value, and opens a menu of the others. */
export function Select<T extends string>(props: Props<T, Option<T>>) {
  const { label, options, value } = props;
  const chosen = options.find((option) => option.value === value)?.label ?? value;
  return (
    <Menu align="start" trigger={<Chosen name={label} value={chosen} />}>
      <MenuOptions {...props} />
    </Menu>
  );
}

/** The trigger of a menu that picks a value. */
export function Chosen({
  name,
  value,
  ...button
}: ComponentProps<typeof Button> & { name: string; value: string }) {
  return (
    <Button className="select" aria-label={`${name}: ${value}`} {...button}>
      <span className="truncate">{value}</span>
      <ChevronDown className="chevron" />
    </Button>
  );
}

/** A few values side by side, one of which is chosen. */
export function Segments<T extends string>(props: Props<T, Option<T> & { icon?: LucideIcon }>) {
  return (
    <fieldset className="segments" aria-label={props.label}>
      {props.options.map(({ value, label, icon }) => {
        const choose = { "aria-pressed": value === props.value, onClick: () => props.onChange(value) };
        return icon ? (
          <IconButton key={value} icon={icon} label={label} {...choose} />
        ) : (
          <Button key={value} variant="quiet" {...choose}>
            {label}
          </Button>
        );
      })}
    </fieldset>
  );
}
