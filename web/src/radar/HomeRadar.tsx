import { ArrowLeftRight, ChevronRight, GitCompareArrows } from "lucide-react";
import { Link } from "wouter";
import { useOverview } from "../api/live";
import type { Pair } from "../api/review";
import { tellAgent } from "../merge/Refusal";
import { sessionPath } from "../session/sessions";
import { Button } from "../ui/Button";
import { plural, some } from "../ui/format";
import { Section } from "../ui/Page";
import { usePairs } from "./pairs";
import "./radar.css";

export default function HomeRadar() {
  const { conflicts, overlaps } = usePairs();
  const harmless = overlaps.length > 0 && (
    <details className="overlaps">
      <summary className="row muted">
        <ChevronRight className="chevron" />
        {plural(overlaps.length, "pair")} of branches {overlaps.length === 1 ? "changes" : "change"} the same
        files, and would still merge
      </summary>
      <Pairs pairs={overlaps} />
    </details>
  );
  if (conflicts.length === 0) return harmless && <div className="section">{harmless}</div>;
  return (
    <Section title="Would conflict" count={conflicts.length}>
      <Pairs pairs={conflicts} conflicting />
      {harmless}
    </Section>
  );
}

function Pairs({ pairs, conflicting }: { pairs: Pair[]; conflicting?: boolean }) {
  const projects = useOverview((overview) => overview.projects);
  return (
    <ul className="card rows">
      {pairs.map((pair) => (
        <li key={pair.id} className="list-row pair wrap with-links">
          <GitCompareArrows className={conflicting ? "warn" : undefined} />
          <div className="grow">
            <div className="row">
              <Branch pair={pair} side={0} />
              <ArrowLeftRight className="muted" role="img" aria-label="and" />
              <Branch pair={pair} side={1} />
              <span className="muted small truncate wide-only">{projects[pair.project_id]?.name}</span>
            </div>
            <p className="mono muted truncate" title={pair.paths.join("\n")}>
              {some(pair.paths)}
            </p>
          </div>
          {conflicting && (
            <div className="row pair-actions">
              {pair.sessions.map(
                (session, side) =>
                  session && (
                    <Button
                      key={session}
                      onClick={() =>
                        tellAgent(session, { problem: "conflict", with: pair.branches[1 - side] })
                      }
                    >
                      <span className="truncate">Tell {pair.branches[side]}</span>
                    </Button>
                  ),
              )}
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

function Branch({ pair: { branches, sessions }, side }: { pair: Pair; side: number }) {
  const session = sessions[side];
  return session ? (
    <Link className="truncate" href={sessionPath(session, "changes")}>
      {branches[side]}
    </Link>
  ) : (
    <span className="truncate">{branches[side]}</span>
  );
}
