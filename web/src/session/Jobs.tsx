import { Bot, Square, SquareTerminal } from "lucide-react";
import { sessions } from "../api/calls";
import type { Session } from "../api/types";
import { IconButton } from "../ui/Button";

export function Jobs({ session }: { session: Session }) {
  return session.jobs?.map(({ id, kind, description }) => (
    <div key={id} className="dock-item row">
      {kind === "agent" ? <Bot /> : <SquareTerminal />}
      <span className="grow truncate" title={description}>
        {description}
      </span>
      <span className="muted small">in the background</span>
      <IconButton
        icon={Square}
        label={`Stop ${description}`}
        onClick={() => sessions.stopJob(session.id, id)}
      />
    </div>
  ));
}
