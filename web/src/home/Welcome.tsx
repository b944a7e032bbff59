import { ChevronRight, CircleCheck, CircleDashed } from "lucide-react";
import { useOverview } from "../api/live";
import { useAgents } from "../api/queries";
import type { Agent } from "../api/types";
import { Logo } from "../app/Logo";
import { openNewSession } from "../launch/NewSession";
import { Markdown } from "../text/Markdown";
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
      <ul className="card rows" aria-label="Agents" aria-busy={!agents}>
        {agents
          ?.toSorted((a, b) => rank(a) - rank(b))
          .map((agent) => (
            <li key={agent.name}>
              <Found agent={agent} />
            </li>
          ))}
      </ul>
      <Button variant="primary" onClick={() => openNewSession()}>
        Start a session
      </Button>
    </div>
  );
}

const rank = ({ found, scripted }: Agent) => (scripted ? 1 : found ? 0 : 2);

function Found({ agent: { name, found, version, scripted, problem } }: { agent: Agent }) {
  if (found) {
    return (
      <div className="row">
        <CircleCheck className="good" />
        <strong className="grow">{name}</strong>
        <span className="muted small">{scripted ? "scripted, needs no account" : version || "found"}</span>
      </div>
    );
  }
  return (
    <details className="muted">
      <summary className="row">
        <CircleDashed />
        <span className="grow">{name}</span>
        <span className="small">not found</span>
        <ChevronRight className="chevron" />
      </summary>
      <Markdown text={problem ?? ""} />
    </details>
  );
}
