import { SquareTerminal } from "lucide-react";
import type { Session } from "../api/types";
import { isMirrored } from "../session/sessions";

export function Mirrored({ session }: { session: Session }) {
  if (!isMirrored(session)) return null;
  return (
    <div className="dock-item row">
      <SquareTerminal />
      <p className="grow muted">
        Mirrored from a terminal. A message continues it here, or a fork of it if it is still open there.
      </p>
    </div>
  );
}
