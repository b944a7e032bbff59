import { FileDiff, GitFork, History, Undo2 } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import type { Entry, Session } from "../api/types";
import { sessionPath } from "../session/sessions";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Fork, Rewind } from "./dialogs";
import { marksRewind, useUndo } from "./undo";

interface Props {
  session: Session;
  entry: Entry;
}

export default function MessageActions(props: Props) {
  const { session, entry } = props;
  if (marksRewind(entry)) return <UndoButton {...props} />;
  if (entry.type !== "user" || entry.undone) return null;
  return (
    <>
      <IconButton
        icon={History}
        label="Rewind to before this message"
        onClick={() => openDialog(<Rewind {...props} />)}
      />
      {session.project_id && (
        <>
          <IconButton
            icon={GitFork}
            label="Fork from before this message"
            onClick={() => openDialog(<Fork {...props} />)}
          />
          <IconButton
            icon={FileDiff}
            label="Show this turn's changes"
            onClick={() => navigate(`${sessionPath(session.id, "changes")}?turn=${entry.index}`)}
          />
        </>
      )}
    </>
  );
}

function UndoButton({ session, entry }: Props) {
  const undo = useUndo(session, entry);
  return undo && <IconButton icon={Undo2} label="Undo this rewind" onClick={undo} />;
}
