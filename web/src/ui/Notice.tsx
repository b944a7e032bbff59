import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Explained } from "./Explained";

interface Props {
  tone: "warn" | "bad";
  /** Buttons for the next step. */
  actions?: ReactNode;
  /** Part of a record, which is not announced each time that it scrolls into view. */
  past?: boolean;
  children: ReactNode;
}

export function Notice({ tone, actions, past, children }: Props) {
  return (
    <div className={`notice row wrap ${tone}`} role={past ? undefined : "alert"}>
      <div>
        {tone === "bad" ? <CircleAlert /> : <TriangleAlert />}
        <p className="plain-text">
          {typeof children === "string" ? <Explained text={children} /> : children}
        </p>
      </div>
      {actions}
    </div>
  );
}
