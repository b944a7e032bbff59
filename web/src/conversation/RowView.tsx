import { Brain, Layers, Link2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { entries } from "../api/calls";
import type { Session } from "../api/types";
import { Slot } from "../app/Slot";
import { useFeatures } from "../app/useFeatures";
import { Approval } from "../approvals/Approval";
import { Settled } from "../approvals/Settled";
import { entryPath } from "../session/sessions";
import { Markdown } from "../text/Markdown";
import { Boundary } from "../ui/Boundary";
import { CopyButton } from "../ui/Copy";
import { plural } from "../ui/format";
import { ErrorEntry, SystemEntry, TurnEnd, UserEntry } from "./entries";
import { describeRun, type Row } from "./rows";
import { Step } from "./Step";
import { ToolCall } from "./ToolCall";
import { Cut, useWhole } from "./whole";
import { isPending, textOf } from "./window";

interface Props {
  row: Row;
  session: Session;
  /** The address points here. */
  linked: boolean;
  /** Nothing has happened since, so a next step is worth offering. */
  latest: boolean;
  /** The keys for approve and deny act on this row. */
  keyed: boolean;
  toggle: (key: string, open: boolean) => void;
}

export const RowView = memo(function RowView(props: Props) {
  const { entryActions } = useFeatures();
  const { row, session, linked } = props;
  const { entry } = row.item;
  const classes = ["entry", row.run ? "run" : entry.type, entry.undone && "undone", linked && "linked"];
  const depth = Math.min(row.depth, 3);
  const prose = !row.run && (entry.type === "assistant" || entry.type === "user");
  return (
    <div className={classes.filter(Boolean).join(" ")} data-depth={depth} data-index={entry.index}>
      <div className="entry-body" style={{ marginLeft: depth && 5 + 14 * depth }}>
        <Boundary>{row.run ? <Run {...props} /> : <Content {...props} />}</Boundary>
      </div>
      {!row.run && !isPending(entry) && (
        <div className="entry-actions">
          {entry.undone && <span className="badge">undone</span>}
          <time
            className="muted small figure"
            dateTime={entry.time}
            title={new Date(entry.time).toLocaleString()}
          >
            {clock.format(new Date(entry.time))}
          </time>
          <Slot of={entryActions} props={{ session, entry }} />
          {prose && (
            <CopyButton
              text={
                entry.truncated ? () => entries.whole(session.id, entry.index).then(textOf) : textOf(entry)
              }
              label="Copy text"
            />
          )}
          <CopyButton
            icon={Link2}
            text={location.origin + entryPath(session.id, entry.index)}
            label="Copy link"
          />
        </div>
      )}
    </div>
  );
}, unchanged);

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

// Rows are laid out anew for each frame, from entries that mostly stay the same objects.
function unchanged(a: Props, b: Props): boolean {
  const facts = ({ row, session, linked, latest, keyed }: Props) => {
    const { item, run, open, depth } = row;
    const counts = [item.children.length, run?.length, run?.at(-1)?.result];
    return [item.entry, item.result, item.approval, ...counts, open, depth, session, linked, latest, keyed];
  };
  const before = facts(a);
  return facts(b).every((fact, i) => fact === before[i]);
}

function Run({ row: { key, open, run = [] }, toggle }: Props) {
  const failed = run.filter(({ result }) => result?.is_error).length;
  return (
    <Step
      icon={Layers}
      verb={plural(run.length, "step")}
      subject={describeRun(run)}
      state={failed > 0 && <span className="bad small">{failed} failed</span>}
      open={open}
      toggle={() => toggle(key, !open)}
    />
  );
}

function Content({ row, session, linked, latest, keyed, toggle }: Props) {
  const whole = useWhole(session.id, row.item.entry);
  const { entry } = whole;
  const fold = { open: row.open, toggle: () => toggle(row.key, !row.open) };
  const withRest = (start: ReactNode) => (
    <>
      {start}
      <Cut {...whole} />
    </>
  );

  switch (entry.type) {
    case "user":
      return <UserEntry session={session} entry={row.item.entry} linked={linked} />;
    case "assistant":
      return withRest(<Markdown text={textOf(entry)} />);
    case "thinking": {
      const lines = textOf(entry).trim().split("\n");
      const gist = (entry.chunks ? lines.at(-1) : lines[0])?.replaceAll("**", "").slice(0, 200);
      return (
        <Step
          icon={Brain}
          verb={entry.chunks ? "Thinking" : "Thought"}
          subject={row.open ? "" : gist}
          {...fold}
        >
          <div className="step-text muted">
            <Markdown text={textOf(entry)} />
          </div>
          <Cut {...whole} />
        </Step>
      );
    }
    case "tool_use":
    case "tool_result":
      return <ToolCall session={session} item={row.item} linked={linked} {...fold} />;
    case "approval_request":
      if (isPending(entry)) return <Approval session={session} entry={entry} keyed={keyed} />;
      return <Settled session={session} entry={entry} {...fold} />;
    case "error":
      return withRest(<ErrorEntry session={session} entry={entry} latest={latest} />);
    case "system":
      return withRest(<SystemEntry session={session} entry={entry} />);
    case "turn_end":
      return <TurnEnd entry={entry} />;
    default:
      return null; // a type from a newer daemon
  }
}
