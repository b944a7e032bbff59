import { GitBranch, Pin } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { useOverview } from "../api/live";
import { useShownStatus } from "../api/needs";
import type { Session } from "../api/types";
import { PlaceBadge } from "../places/PlaceBadge";
import { costSoFar, inTurn, placeOf, sessionPath, stableOrder, titleOf } from "../session/sessions";
import { useUnread } from "../session/unread";
import { Section } from "../ui/Page";
import { StatusIcon, statusLabels } from "../ui/Status";
import { Ago, Elapsed } from "../ui/Time";

const resting = ({ status, pinned }: Session) => status === "dormant" && !pinned;

export function SessionCards() {
  const all = Object.values(useOverview((overview) => overview.sessions)).sort(stableOrder);
  return Object.entries({
    Sessions: all.filter((session) => !resting(session)),
    Asleep: all.filter(resting),
  }).map(
    ([title, sessions]) =>
      sessions.length > 0 && (
        <Section key={title} title={title} count={sessions.length}>
          <div className="session-cards">
            {sessions.map((session) => (
              <SessionCard key={session.id} session={session} />
            ))}
          </div>
        </Section>
      ),
  );
}

const SessionCard = memo(function SessionCard({ session }: { session: Session }) {
  const project = useOverview((overview) => overview.projects[session.project_id]);
  const unread = useUnread(session);
  const { turn_started_at } = session;
  const spent = costSoFar(session);
  const status = useShownStatus(session);
  return (
    <Link href={sessionPath(session.id)} className={`session-card stack card ${status}`}>
      <div className="row">
        <StatusIcon status={status} />
        <h3 className="grow truncate medium">{titleOf(session)}</h3>
        {session.pinned && <Pin className="muted" role="img" aria-label="Pinned" />}
        {unread && <span className="unread" role="img" aria-label="Unread" />}
      </div>
      <div className="session-place row muted small">
        <GitBranch />
        <span className="truncate">{placeOf(session, project)}</span>
        <PlaceBadge place={session.place} />
      </div>
      <p className="session-activity clamp">{session.status_reason || session.activity}</p>
      <div className="row muted small">
        <span className="session-status">{statusLabels[status]}</span>
        {inTurn(session) && turn_started_at ? (
          <Elapsed since={turn_started_at} />
        ) : (
          <Ago time={session.updated_at} />
        )}
        <span className="grow" />
        <span className="truncate">{session.agent}</span>
        {spent && <span className="figure">{spent}</span>}
      </div>
    </Link>
  );
});
