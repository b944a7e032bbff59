import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { IconButton } from "./Button";

interface Props {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: Props) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className="menu" align={align} sideOffset={4} collisionPadding={8}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, onSelect, children }: ItemProps) {
  return (
    <Radix.Item className={danger ? "menu-item bad" : "menu-item"} onSelect={onSelect}>
      {Icon && <Icon />}
      {children}
    </Radix.Item>
  );
}

export interface Action {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  run: () => unknown;
}

export function MenuActions({ actions }: { actions: Action[] }) {
  return actions.map(({ label, icon, danger, run }) => (
    <MenuItem key={label} icon={icon} danger={danger} onSelect={run}>
      {label}
    </MenuItem>
  ));
}

/** Three dots that open a menu of those actions that apply. */
export function ActionMenu({ label, actions }: { label: string; actions: (Action | false | undefined)[] }) {
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label={label} />}>
      <MenuActions actions={actions.filter((action) => !!action)} />
    </Menu>
  );
}

export function MenuSeparator() {
  return <Radix.Separator className="menu-separator" />;
}

export interface Option<T extends string> {
  value: T;
  label: string;
  hint?: string;
  disabled?: boolean;
}

interface OptionsProps<T extends string> {
  label: string;
  options: Option<T>[];
  value: T;
  onChange: (value: T) => void;
  /** For a choice that another item of the menu then acts on. */
  keepOpen?: boolean;
}

/** The part of a menu that picks one of several values. */
export function MenuOptions<T extends string>({
  label,
  options,
  value,
  onChange,
  keepOpen,
}: OptionsProps<T>) {
  return (
    <Radix.RadioGroup value={value} aria-label={label}>
      <Radix.Label className="menu-label">{label}</Radix.Label>
      {options.map((option) => (
        <Radix.RadioItem
          key={option.value}
          className="menu-item"
          value={option.value}
          disabled={option.disabled}
          onSelect={(event) => {
            if (keepOpen) event.preventDefault();
            if (option.value !== value) onChange(option.value);
          }}
        >
          <div className="grow">
            {option.label}
            {option.hint && <div className="muted small">{option.hint}</div>}
          </div>
          {option.value === value && <Check />}
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}
