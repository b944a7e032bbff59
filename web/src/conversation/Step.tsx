import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export interface Fold {
  open: boolean;
  toggle: () => void;
}

interface Props extends Fold {
  icon: LucideIcon;
  verb?: string;
  subject?: string;
  /** The subject is a command, a path or a pattern. */
  code?: boolean;
  /** How it went, at the right end. */
  state?: ReactNode;
  children?: ReactNode;
}

/** One line about something that the agent did, which opens into a card. */
export function Step({ icon: Icon, verb, subject, code, state, open, toggle, children }: Props) {
  return (
    <div className={open && children ? "step open" : "step"}>
      <button type="button" className="step-line row" aria-expanded={open} onClick={toggle}>
        <Icon />
        {verb && <span className="step-verb truncate medium">{verb}</span>}
        <span className={code ? "truncate mono" : "truncate muted"}>{subject}</span>
        <ChevronRight className="chevron" />
        <span className="step-state row">{state}</span>
      </button>
      {open && children && <div className="step-body">{children}</div>}
    </div>
  );
}
