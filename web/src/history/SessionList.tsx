import { History, SquareTerminal } from "lucide-react";
import { Link } from "wouter";
import { useSignal } from "../api/fresh";
import { history } from "../api/history";
import { useOverview } from "../api/live";
import type { Query, Session } from "../api/types";
import { PlaceBadge } from "../places/PlaceBadge";
import { costSoFar, isMirrored, placeOf, sessionPath, titleOf } from "../session/sessions";
import { Failure } from "../ui/Failure";
import { groupBy } from "../ui/groupBy";
import { Empty } from "../ui/Page";
import { SessionIcon } from "../ui/Status";
import { Ago } from "../ui/Time";
import { useHistoryPulse } from "./Importing";
import { dayName, dayOf, midnight } from "./period";
import { usePages } from "./usePages";

/** Sessions of every kind, under the day on which they were last active. */
export function SessionList({ query, filtered }: { query: Query<"/sessions">; filtered: boolean }) {
  const { items, error, more, busy, refresh } = usePages("sessions", query, history.sessions, ({ id }) => id);
  useSignal(useHistoryPulse(), busy, refresh);
  if (error) return <Failure error={error} retry={refresh} />;
  if (items?.length === 0) {
    return (
      <Empty icon={History} title={filtered ? "No session fits these filters" : "No conversation yet"}>
        <p>Every session is kept here, also those that you had with Claude Code or Codex in a terminal.</p>
      </Empty>
    );
  }
  const byDay = groupBy(items ?? [], ({ updated_at }) => dayOf(new Date(updated_at)));
  return (
    <>
      {byDay.map(([day, sessions]) => (
        <SessionGroup key={day} title={heading(day)} sessions={sessions} />
      ))}
      {more}
    </>
  );
}

function heading(day: string): string {
  const today = dayOf(new Date());
  return day === today ? "Today" : day === dayOf(midnight(today, -1)) ? "Yesterday" : dayName(day, "short");
}

export function SessionGroup({ title, sessions }: { title: string; sessions: Session[] }) {
  return (
    <section className="history-group" aria-label={title}>
      <h2 className="muted medium">{title}</h2>
      <ul className="card rows">
        {sessions.map((session) => (
          <li key={session.id}>
            <SessionRow listed={session} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function SessionRow({ listed }: { listed: Session }) {
  const session = useOverview((overview) => overview.sessions[listed.id]) ?? listed;
  const project = useOverview((overview) => overview.projects[session.project_id]);
  return (
    <Link href={sessionPath(session.id)} className="list-row history-row">
      {isMirrored(session) ? (
        <SquareTerminal role="img" aria-label="From a terminal" />
      ) : (
        <SessionIcon session={session} />
      )}
      <span className="row">
        <span className="truncate">{titleOf(session)}</span>
        <PlaceBadge place={session.place} />
        {session.archived && <span className="badge">archived</span>}
      </span>
      <span className="muted small truncate" title={session.cwd}>
        {placeOf(session, project)}
      </span>
      <span className="muted small truncate">{session.agent}</span>
      <span className="muted small figure wide-only">{costSoFar(session)}</span>
      <span className="muted small">
        <Ago time={session.updated_at} />
      </span>
    </Link>
  );
}
