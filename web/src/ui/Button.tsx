import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type MouseEvent, useState } from "react";
import { attempt } from "./toast";

interface Props extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  /** If this returns a promise, the button does nothing more until that has settled, and shows its failure. */
  onClick?: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function Button({ variant = "plain", icon: Icon, className = "", onClick, children, ...rest }: Props) {
  const [busy, setBusy] = useState(false);
  const click = (event: MouseEvent<HTMLButtonElement>) => {
    if (busy) return;
    const work = onClick?.(event);
    if (!(work instanceof Promise)) return;
    setBusy(true);
    attempt(work).then(() => setBusy(false));
  };
  return (
    <button
      type="button"
      className={`button ${variant} ${className}`}
      aria-disabled={busy || undefined}
      onClick={click}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** A button with no text: its label is its tooltip and its accessible name. */
export function IconButton({ label, className = "", ...rest }: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="quiet" className={`icon ${className}`} aria-label={label} title={label} {...rest} />
  );
}
