import { Play, Square } from "lucide-react";
import { type CommandKind, type CommandRun, worktrees } from "../api/review";
import { useRun } from "../api/runs";
import type { Session } from "../api/types";
import { tellAgent } from "../merge/Refusal";
import { CodeBlock } from "../text/Code";
import { reveal } from "../text/reveal";
import { Button } from "../ui/Button";
import { Failure } from "../ui/Failure";
import { Notice } from "../ui/Notice";
import { Empty, Loading } from "../ui/Page";
import { Ago, Elapsed } from "../ui/Time";
import { DevLink } from "./DevServer";
import { useCommandsQuery, useWorktreeQuery } from "./queries";
import { isRemoved, Removed } from "./Removed";
import { RunOutput } from "./RunOutput";
import "./worktrees.css";
import { TrustButton } from "../projects/Trust";

const kinds = [
  ["dev", "Dev server"],
  ["check", "Check"],
  ["setup", "Set-up"],
] as const;

const example = `setup = "npm ci"
check = "npm test"
dev = "npm run dev -- --port $PORT"`;

/** The project's commands, to be run in a session's worktree. */
export default function RunTab({ session }: { session: Session }) {
  const { data: commands, error, refresh } = useCommandsQuery(session);
  const checkout = useWorktreeQuery(session);
  const worktree = checkout.data;
  if (isRemoved(checkout.error)) return <Removed session={session} />;
  if (error || checkout.error) {
    return (
      <div className="page-body">
        <Failure error={error ?? checkout.error} retry={error ? refresh : checkout.refresh} />
      </div>
    );
  }
  if (session.project_id && !commands) return <Loading>Reading the project's commands…</Loading>;
  const named = kinds.filter(([kind]) => commands?.[kind]);
  if (!commands || named.length === 0) {
    return (
      <Empty icon={Play} title="No commands to run">
        <p>
          Name them in <code>.agentd.toml</code>, at the top of the project's main checkout:
        </p>
        <div className="example">
          <CodeBlock code={example} language="toml" />
        </div>
      </Empty>
    );
  }
  return (
    <div className="page-body">
      <div className="stack">
        {commands.held_back.length > 0 && (
          <Notice tone="warn" actions={<TrustButton project={session.project_id} />}>
            Until you trust the project's commands, these are held back: {commands.held_back.join(", ")}.
          </Notice>
        )}
        {named.map(([kind, title]) => (
          <RunCard
            key={kind}
            {...{ session, kind, title }}
            command={commands[kind]}
            worktree={commands.held_back.includes(kind) ? undefined : worktree?.id}
          />
        ))}
        {worktree?.port && (
          <p className="muted small">
            This worktree has the ports {worktree.port} to {worktree.port + 9}. The first is in{" "}
            <code>PORT</code>.
          </p>
        )}
      </div>
    </div>
  );
}

interface CardProps {
  session: Session;
  kind: CommandKind;
  title: string;
  command: string;
  /** The id of where it runs, if it can. */
  worktree?: string;
}

function RunCard({ session, kind, title, command, worktree }: CardProps) {
  const run = useRun(session.worktree, kind);
  return (
    <section className="card rows run" aria-label={title}>
      <div className="list-row wrap">
        <div className="grow">
          <h2 className="row">
            {title}
            {run && <RunState run={run} />}
          </h2>
          <code className="muted plain-text">{reveal(command)}</code>
        </div>
        <DevLink run={run} className="button" />
        {run?.status === "failed" && (kind === "check" || kind === "setup") && (
          <Button onClick={() => tellAgent(session.id, { problem: kind })}>Hand it to the agent</Button>
        )}
        {run?.status === "running" ? (
          <Button icon={Square} onClick={() => worktrees.stop(run.worktree_id, kind)}>
            Stop
          </Button>
        ) : (
          <Button
            icon={Play}
            disabled={!worktree}
            onClick={() => worktree && worktrees.start(worktree, kind)}
          >
            Run
          </Button>
        )}
      </div>
      {run && <RunOutput key={run.started_at} run={run} preview={16} />}
    </section>
  );
}

const tones = { running: "", succeeded: "good", failed: "bad", stopped: "" };

function RunState({ run: { status, exit_code, started_at, ended_at } }: { run: CommandRun }) {
  return (
    <>
      <span className={`badge ${tones[status]}`}>
        {status}
        {status === "failed" && exit_code ? `, exit ${exit_code}` : ""}
      </span>
      <span className="muted small">
        {ended_at ? <Ago time={ended_at} /> : <Elapsed since={started_at} />}
      </span>
    </>
  );
}
