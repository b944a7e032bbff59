import { ArrowUpRight } from "lucide-react";
import { lazy, useState } from "react";
import useSWR from "swr";
import { Link } from "wouter";
import { entries } from "../api/calls";
import { useOverview } from "../api/live";
import { useNeeds } from "../api/needs";
import type { Session } from "../api/types";
import { Approval } from "../approvals/Approval";
import { PlaceBadge } from "../places/PlaceBadge";
import { placeOf, sessionPath, titleOf, waiting } from "../session/sessions";
import { Boundary } from "../ui/Boundary";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { messageOf } from "../ui/toast";

const NeedList = lazy(() => import("../needs/NeedList"));

/** All that does not go on without the user, in any project, to be dealt with on the spot. */
export function NeedsYou() {
  const sessions = useOverview((overview) => overview.sessions);
  const needs = useNeeds();
  const requests = waiting(sessions).flatMap(
    (session) => session.approvals?.map((index) => ({ key: `${session.id}/${index}`, session, index })) ?? [],
  );
  // A card keeps its place, so that the keys never move to one that was not next.
  const [order, setOrder] = useState<string[]>([]);
  const place = (key: string) => (order.includes(key) ? order.indexOf(key) : order.length);
  requests.sort((a, b) => place(a.key) - place(b.key));
  if (requests.some(({ key }, i) => key !== order[i])) setOrder(requests.map(({ key }) => key));
  if (requests.length + needs.length === 0) return null;
  return (
    <Section title="Needs you" count={requests.length + needs.length}>
      <div className="requests tiles">
        {requests.map(({ key, session, index }, i) => (
          <WaitingRequest key={key} session={session} index={index} keyed={i === 0} />
        ))}
      </div>
      <Boundary>{needs.length > 0 && <NeedList needs={needs} />}</Boundary>
    </Section>
  );
}

function WaitingRequest({ session, index, keyed }: { session: Session; index: number; keyed: boolean }) {
  const project = useOverview((overview) => overview.projects[session.project_id]);
  // The turn is in the key because a restart uses the same indexes again.
  const { data, error } = useSWR(["request", session.id, index, session.turn_started_at], () =>
    entries.whole(session.id, index),
  );
  const origin = (
    <Link href={sessionPath(session.id)} className="origin muted">
      <span className="truncate">{titleOf(session)}</span>
      <ArrowUpRight />
      <span className="badge truncate">{placeOf(session, project)}</span>
      <PlaceBadge place={session.place} />
    </Link>
  );
  if (data) return <Approval session={session} entry={data} keyed={keyed} origin={origin} />;
  return (
    error && (
      <Notice tone="bad" actions={origin}>
        {messageOf(error)}
      </Notice>
    )
  );
}
