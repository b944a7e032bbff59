import { CircleCheck, CircleDashed } from "lucide-react";
import { useOverview } from "../api/live";
import { useAgents } from "../api/queries";
import { Logo } from "../app/Logo";
import { openNewSession } from "../launch/NewSession";
import { Button } from "../ui/Button";

/** What the home page shows while there is no session: the agents that were found, and a way in. */
export function Welcome() {
  const agents = useAgents();
  const first = useOverview((overview) => Object.keys(overview.projects).length === 0);
  return (
    <div className="welcome stack">
      <Logo />
      <h2>{first ? "Welcome to agentd" : "No agent is at work"}</h2>
      <p className="muted">
        Run coding agents side by side, each on its own branch and worktree. Whatever needs your answer shows
        up here.
      </p>
      <ul className="card" aria-label="Agents" aria-busy={!agents}>
        {agents?.map(({ name, found, version, scripted, problem }) => (
          <li key={name}>
            {found ? <CircleCheck className="good" /> : <CircleDashed className="muted" />}
            <div className="grow">
              <strong>{name}</strong>
              {problem && <p className="muted small plain-text">{problem}</p>}
            </div>
            <span className="muted small">
              {scripted ? "scripted, needs no account" : found ? version || "found" : "not found"}
            </span>
          </li>
        ))}
      </ul>
      <Button variant="primary" onClick={() => openNewSession()}>
        Start a session
      </Button>
    </div>
  );
}
