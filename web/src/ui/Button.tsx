import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "danger" | "quiet";
  icon?: LucideIcon;
}

export function Button({ variant = "plain", icon: Icon, className = "", children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${variant} ${className}`} {...rest}>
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
