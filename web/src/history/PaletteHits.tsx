import { History } from "lucide-react";
import useSWR from "swr";
import { navigate } from "wouter/use-browser-location";
import { type Hit, history } from "../api/history";
import { PaletteGroup, PaletteItem } from "../app/Palette";
import { titleOf } from "../session/sessions";
import { useSettled } from "../ui/useSettled";
import { HitIcon, hitKey, hitPath, Snippet } from "./hits";
import "./history.css";

const SHOWN = 6;
/** A row of the palette has room for so many characters before the match. */
const LEAD = 20;

/** What was said in any conversation, in the command palette. */
export function PaletteHits({ query }: { query: string }) {
  const typed = query.trim();
  const q = useSettled(typed);
  const { data = [], error } = useSWR(q && ["palette", q], () => history.search({ q, limit: SHOWN }), {
    keepPreviousData: true,
    dedupingInterval: 0,
  });
  if (!typed) return null;
  return (
    <PaletteGroup title="Conversations">
      {[
        // It comes first because it is there first: nothing moves under the selection when the rest arrive.
        <PaletteItem
          key="all"
          id="history"
          run={() => navigate(`/history?${new URLSearchParams({ q: typed })}`)}
        >
          <History />
          <span className="grow truncate">Search all conversations for “{typed}”</span>
        </PaletteItem>,
        ...(q && !error ? data : []).map((hit) => (
          <PaletteItem key={hitKey(hit)} id={hitKey(hit)} run={() => navigate(hitPath(hit))}>
            <HitIcon hit={hit} />
            <Snippet parts={fromMatch(hit)} className="grow truncate" />
            <span className="muted small truncate hit-title wide-only">{titleOf(hit)}</span>
          </PaletteItem>
        )),
      ]}
    </PaletteGroup>
  );
}

function fromMatch({ parts }: Hit): Hit["parts"] {
  const first = Math.max(
    0,
    parts.findIndex(({ match }) => match),
  );
  const lead = Array.from(
    parts
      .slice(0, first)
      .map(({ text }) => text)
      .join(""),
  );
  return lead.length > LEAD ? [{ text: `…${lead.slice(-LEAD).join("")}` }, ...parts.slice(first)] : parts;
}
