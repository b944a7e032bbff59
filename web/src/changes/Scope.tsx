import { useState } from "react";
import useSWR from "swr";
import { useParams, useSearchParams } from "wouter";
import { entries } from "../api/calls";
import { review } from "../api/review";
import type { Session } from "../api/types";
import { age, plural } from "../ui/format";
import { Menu, MenuOptions } from "../ui/Menu";
import { Chosen } from "../ui/Select";

/** The menu lists this many. Any other turn is opened from its message. */
const LISTED_TURNS = 30;

/** The turn whose changes are shown, by its message's index: in the address, unless this is the second pane. */
export function useTurn(session: Session): [number | undefined, (turn: string) => void] {
  const addressed = useParams().id === session.id;
  const [query, setQuery] = useSearchParams();
  const [own, setOwn] = useState("");
  const turn = addressed ? (query.get("turn") ?? "") : own;
  const address = (turn: string) => {
    const others = [...query].filter(([name]) => name !== "turn");
    setQuery(turn ? [...others, ["turn", turn]] : others);
  };
  return [/^\d+$/.test(turn) ? Number(turn) : undefined, addressed ? address : setOwn];
}

async function promptAt(session: string, index: number): Promise<string> {
  const [entry] = await entries.page(session, { after: index - 1, limit: 1 });
  const text = (entry?.type === "user" && entry.content?.trim()) || "A turn without a message";
  return text.length > 70 ? `${text.slice(0, 70)}…` : text;
}

interface Props {
  session: Session;
  turn?: number;
  setTurn: (turn: string) => void;
}

export function Scope({ session, turn, setTurn }: Props) {
  const { data: prompt = "One turn" } = useSWR(turn !== undefined && ["prompt", session.id, turn], () =>
    promptAt(session.id, turn ?? 0),
  );
  const name = turn === undefined ? "Whole branch" : prompt;
  return (
    <Menu align="start" trigger={<Chosen name="Changes of" value={name} />}>
      <Turns session={session} turn={turn} setTurn={setTurn} />
    </Menu>
  );
}

function Turns({ session, turn, setTurn }: Props) {
  const { data: turns = [] } = useSWR(
    ["turns", session.id, session.turn_started_at, session.usage],
    async () => {
      const changing = (await review.checkpoints(session.id)).filter(
        ({ files_changed }) => files_changed > 0,
      );
      return Promise.all(
        changing
          .slice(-LISTED_TURNS)
          .reverse()
          .map(async ({ index, files_changed, created_at }) => ({
            value: String(index),
            label: await promptAt(session.id, index),
            hint: `${plural(files_changed, "file")} · ${age(Date.now() - Date.parse(created_at))}`,
          })),
      );
    },
  );
  const branch = { value: "", label: "Whole branch", hint: "Against its base, with uncommitted work" };
  return (
    <MenuOptions
      label="Changes of"
      options={[branch, ...turns]}
      value={String(turn ?? "")}
      onChange={setTurn}
    />
  );
}
