import { History } from "lucide-react";
import type { Entry, Session } from "../api/types";
import { usePane } from "../session/pane";
import { Button } from "../ui/Button";
import { marksRewind, useUndo } from "./undo";

/** Offers to take a rewind back, for as long as nothing has happened since. */
export default function Rewound({ session }: { session: Session }) {
  const last = usePane().doc.entries[session.entry_count - 1];
  return last && marksRewind(last) && <Offer session={session} entry={last} />;
}

function Offer({ session, entry }: { session: Session; entry: Entry }) {
  const undo = useUndo(session, entry);
  return (
    undo && (
      <div className="dock-item row">
        <History />
        <p className="grow">Rewound. What it replaced is kept.</p>
        <Button variant="quiet" onClick={undo}>
          Undo the rewind
        </Button>
      </div>
    )
  );
}
