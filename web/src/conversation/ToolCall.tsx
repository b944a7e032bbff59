import {
  Bot,
  Circle,
  CircleCheck,
  CircleDot,
  FilePen,
  FileText,
  Globe,
  ListTodo,
  type LucideIcon,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { Entry, Session } from "../api/types";
import { decisions } from "../approvals/Settled";
import { inTurn } from "../session/sessions";
import { Changes, DiffStat } from "../text/Changes";
import { Highlighted } from "../text/Code";
import { Markdown } from "../text/Markdown";
import { Output } from "../text/Output";
import { plural, relative } from "../ui/format";
import { StatusIcon } from "../ui/Status";
import type { Item } from "./rows";
import { type Fold, Step } from "./Step";
import { Cut, useWhole } from "./whole";
import { textOf } from "./window";

const kinds: Record<NonNullable<Entry["action"]>, { icon: LucideIcon; verb: string; code?: boolean }> = {
  command: { icon: SquareTerminal, verb: "Run", code: true },
  edit: { icon: FilePen, verb: "Edit", code: true },
  read: { icon: FileText, verb: "Read", code: true },
  search: { icon: Search, verb: "Search", code: true },
  web: { icon: Globe, verb: "Web" },
  todo: { icon: ListTodo, verb: "To-do" },
  agent: { icon: Bot, verb: "Sub-agent" },
};

/** A command that is longer than this may not fit its line, and is repeated in full inside the card. */
const SHORT_COMMAND = 36;

interface Props extends Fold {
  session: Session;
  item: Item;
  /** The reader came for something in it, so it is shown in full. */
  linked: boolean;
}

/** A tool call and its result, as one card made for the kind of tool. */
export function ToolCall({ session, item, linked, ...fold }: Props) {
  const orphan = item.entry.type === "tool_result"; // its call is on a page that is not loaded
  const call = useWhole(session.id, item.entry);
  const answer = useWhole(session.id, orphan ? item.entry : item.result);
  const { action, tool, summary = "", command = summary, changes = [], todos = [], input } = call.entry;
  const result = answer.entry;
  const output = result ? textOf(result) : "";
  const kind = (action && kinds[action]) ?? { icon: Wrench, verb: tool || "Tool" };

  const done = todos.filter(({ status }) => status === "completed").length;
  const subject = todos.length > 0 ? `${done} of ${todos.length} done` : relative(summary, session.cwd);
  // Then the result only says that it worked, or repeats a sub-agent's last words.
  const shown = changes.length > 0 || todos.length > 0 || item.children.at(-1)?.entry.type === "assistant";
  const hasOutput = output.trim() !== "" && (!shown || result?.is_error || linked);
  const longCommand = action === "command" && (command.length > SHORT_COMMAND || command.includes("\n"));
  const hasInput = !action && input !== undefined;
  // Only some agents repeat the reason for a denial in the result.
  const reason = item.approval?.message;
  const hasReason = reason && !(hasOutput && output.includes(reason));
  const isEmpty =
    changes.length + todos.length === 0 &&
    !hasReason &&
    !hasOutput &&
    !longCommand &&
    !hasInput &&
    !call.entry.truncated;

  return (
    <Step
      {...kind}
      {...fold}
      subject={subject}
      state={<State session={session} item={item} result={result} />}
    >
      {!isEmpty && (
        <>
          {longCommand && (
            <pre
              className={
                command.length > 80 || command.includes("\n") ? "step-code" : "step-code overflow-only"
              }
            >
              <Highlighted code={command} language="bash" />
            </pre>
          )}
          {hasInput && (
            <pre className="step-code">
              <Highlighted code={JSON.stringify(input, null, 2)} language="json" />
            </pre>
          )}
          <Changes
            changes={changes}
            root={session.cwd}
            named={changes.length > 1 || changes[0]?.kind === "delete"}
            preview={linked ? 400 : 14}
          />
          {todos.length > 0 && <Todos todos={todos} />}
          {!orphan && <Cut {...call} />}
          {hasOutput && action === "agent" && (
            <div className="step-text">
              <Markdown text={output} />
            </div>
          )}
          {hasOutput && action !== "agent" && (
            <Output
              text={output}
              unfolded={linked}
              preview={action === "command" ? 6 : 14}
              from={action === "command" ? "end" : "start"}
            />
          )}
          {hasOutput && <Cut {...answer} />}
          {hasReason && <p className="step-text plain-text">You said: {reason}</p>}
        </>
      )}
    </Step>
  );
}

function State({ session, item, result }: { session: Session; item: Item; result?: Entry }) {
  const { entry, approval, children } = item;
  if (approval?.decision === "deny") return <span className="badge bad">denied</span>;

  const turnStart = Date.parse(session.turn_started_at ?? entry.time);
  const running = result
    ? result.chunks !== undefined
    : inTurn(session) && Date.parse(entry.time) >= turnStart;
  const code = result?.exit_code;
  return (
    <>
      {approval?.decision && (
        <span className="muted small wide-only">{decisions[approval.decision].toLowerCase()}</span>
      )}
      {children.length > 0 && <span className="muted small">{plural(children.length, "step")}</span>}
      {entry.changes && <DiffStat changes={entry.changes} />}
      {running && !entry.todos && (
        <StatusIcon status={session.status === "waiting" ? "waiting" : "running"} />
      )}
      {result?.is_error || code ? (
        <span className="badge bad">{code ? `exit ${code}` : "failed"}</span>
      ) : (
        result &&
        !running &&
        entry.action === "command" && <span className="badge good">{code === 0 ? "exit 0" : "ok"}</span>
      )}
    </>
  );
}

const marks = {
  pending: <Circle role="img" aria-label="To do" />,
  in_progress: <CircleDot role="img" aria-label="In progress" />,
  completed: <CircleCheck role="img" aria-label="Done" />,
};

function Todos({ todos }: { todos: NonNullable<Entry["todos"]> }) {
  return (
    <ul className="todos">
      {todos.map(({ text, status }) => (
        <li key={text} className={status}>
          {marks[status]}
          {text}
        </li>
      ))}
    </ul>
  );
}
