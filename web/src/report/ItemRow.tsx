import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ReportItem } from "../api/report";
import { Reason } from "../needs/Reason";
import { PullBadge } from "../pulls/PullBadge";
import { sessionPath } from "../session/sessions";
import { Measures, SessionPlace } from "./facts";
import "./report.css";

export const keyOf = ({ kind, task_id, session_id, next, commit = "" }: ReportItem) =>
  kind === "note" ? next : (task_id ?? session_id ?? kind) + commit;

interface Props {
  item: ReportItem;
  project: string;
  mark: ReactNode;
  /** Its project's name, in a list of several. */
  label?: string;
  /** The buttons for what comes next. */
  children?: ReactNode;
}

/** One piece of work, as a row of a list. */
export function ItemRow({ item, project, mark, label, children }: Props) {
  const { title, reason, task_id, session_id, note_id, into, commit, holds_up } = item;
  const href = session_id ? sessionPath(session_id) : `/projects/${project}/board${note_id ? "/notes" : ""}`;
  return (
    <li className="work-row" aria-label={[task_id, title].filter(Boolean).join(" ")}>
      {mark}
      <div className="work-text">
        <Link href={href}>{title}</Link>
        <div className="facts muted small">
          {label && <span>{label}</span>}
          {task_id && <span className="figure">{task_id}</span>}
          {commit && <span>{`on ${into} at ${commit.slice(0, 8)}`}</span>}
          {item.pull_request && <PullBadge pull={item.pull_request} />}
          <Measures item={item} />
          <SessionPlace id={session_id} />
          {holds_up && <span className="warn">holds up {holds_up.join(", ")}</span>}
        </div>
        {item.kind === "note" ? <p className="reason clamp small">{reason}</p> : <Reason text={reason} />}
      </div>
      {children && <div className="work-actions">{children}</div>}
    </li>
  );
}
