import { type Note, notes, useBoard } from "../api/board";
import { Button } from "../ui/Button";
import { type BoardProps, Panel } from "./parts";

const steps: Note["state"][] = ["pending", "validating", "ready", "deploying", "deployed"];

/** The deployment that is under way. Those that have ended are among the notes. */
export function Deployment({ project }: BoardProps) {
  const note = useBoard("notes", project).find(
    ({ kind, status }) => kind === "deployment" && status === "open",
  );
  if (!note) return null;
  const reached = steps.indexOf(note.state);
  const next = steps[reached + 1];
  const move = (state: Note["state"]) => () => notes.change(note.id, { state });
  return (
    <Panel title="Deployment" tools={<span className="badge">{note.state}</span>}>
      <p className="clamp plain-text">{note.content}</p>
      <div className="steps" role="img" aria-label={`Step ${reached + 1} of ${steps.length}`}>
        {steps.map((step, i) => (
          <span key={step} title={step} className={i <= reached ? "reached" : undefined} />
        ))}
      </div>
      <div className="row">
        <Button onClick={move(next)}>Mark as {next}</Button>
        <Button variant="quiet" onClick={move("failed")}>
          It failed
        </Button>
      </div>
    </Panel>
  );
}
