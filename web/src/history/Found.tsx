import { SearchX } from "lucide-react";
import useSWR from "swr";
import { Link } from "wouter";
import { type Hit, history } from "../api/history";
import { useOverview } from "../api/live";
import type { Query } from "../api/types";
import { titleOf } from "../session/sessions";
import { Failure } from "../ui/Failure";
import { groupBy } from "../ui/groupBy";
import { Empty } from "../ui/Page";
import { Ago } from "../ui/Time";
import { HitIcon, hitKey, hitPath, Snippet } from "./hits";
import { SessionGroup } from "./SessionList";
import { usePages } from "./usePages";

const TITLES = 8;

/** The sessions whose title matches a search, and the entries that do, under their sessions. */
export function Found({ query }: { query: Query<"/search"> }) {
  const { items, error, more, refresh } = usePages("search", query, history.search, hitKey);
  const { q, type, ...scope } = query;
  const { data: titled = [] } = useSWR(
    !type && /[^\s"*]/.test(q) && ["titles", query],
    () => history.sessions({ ...scope, title: q, limit: TITLES }),
    { dedupingInterval: 0 },
  );
  if (error) return <Failure error={error} retry={refresh} />;
  if (items?.length === 0 && titled.length === 0) {
    return (
      <Empty icon={SearchX} title="Nothing matches">
        <p>Every word must be in one entry or title. Try fewer words, or fewer filters.</p>
      </Empty>
    );
  }
  // A title is mostly its first prompt, and then the session is among the hits.
  const others = items ? titled.filter(({ id }) => !items.some((hit) => hit.session_id === id)) : [];
  return (
    <>
      {others.length > 0 && <SessionGroup title="In the title" sessions={others} />}
      {groupBy(items ?? [], (hit) => hit.session_id).map(([id, hits]) => (
        <SessionHits key={id} hits={hits} />
      ))}
      {more}
    </>
  );
}

function SessionHits({ hits }: { hits: [Hit, ...Hit[]] }) {
  const [first] = hits;
  const project = useOverview((overview) => overview.projects[first.project_id]);
  return (
    <section className="history-group hits" aria-label={titleOf(first)}>
      <div className="row">
        <h2 className="truncate medium">{titleOf(first)}</h2>
        <span className="muted small truncate grow">
          {[project?.name, first.branch].filter(Boolean).join(" / ")}
        </span>
        <span className="muted small">{first.agent}</span>
      </div>
      <ul className="card rows">
        {hits.map((hit) => (
          <li key={hit.index}>
            <Link href={hitPath(hit)} className="list-row">
              <HitIcon hit={hit} />
              <Snippet
                parts={hit.parts}
                className={hit.type.startsWith("tool") ? "snippet grow mono" : "snippet grow"}
              />
              {hit.undone && <span className="badge">undone</span>}
              <span className="muted small">
                <Ago time={hit.time} />
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
