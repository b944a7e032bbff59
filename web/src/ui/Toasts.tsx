import { CircleAlert, CircleCheck, X } from "lucide-react";
import { IconButton } from "./Button";
import { Explained } from "./Explained";
import { dismiss, useToasts } from "./toast";

export function Toasts() {
  return (
    <div className="toasts stack" role="status" aria-live="polite">
      {useToasts().map((shown) => (
        <div key={shown.text} className="toast row">
          {shown.tone === "bad" ? <CircleAlert className="bad" /> : <CircleCheck className="good" />}
          <div className="grow stack tight">
            <p className="plain-text">
              <Explained text={shown.text} />
            </p>
            {shown.button && <div>{shown.button}</div>}
          </div>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss((other) => other === shown)} />
        </div>
      ))}
    </div>
  );
}
