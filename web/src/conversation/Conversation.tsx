import { ArrowDown, MessagesSquare } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { onSent } from "../composer/outbox";
import { usePane } from "../session/pane";
import { inTurn } from "../session/sessions";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Page";
import { RowView } from "./RowView";
import { layOut, nest, type Row, rowOf, type Toggled } from "./rows";
import { useFollow } from "./useFollow";
import { useMarks } from "./useMarks";
import { usePrepended } from "./usePrepended";
import { useWindow } from "./useWindow";
import "./conversation.css";

/** Another page is fetched when the reader comes within so many pixels of an edge. */
const AHEAD = 1200;
/** The height of what stands above the rows. */
const TOP = 40;
/** So many pixels stay in view above what a link points at. */
const LEAD = 80;

export function Conversation() {
  const { epoch, linked, showTab } = usePane();
  return <List key={`${epoch}/${linked}`} focus={linked} leaveFocus={() => showTab("")} />;
}

/** The list opens at `focus`, or else at the end. */
function List({ focus, leaveFocus }: { focus: number | undefined; leaveFocus: () => void }) {
  const { doc } = usePane();
  const { session } = doc;
  const { entries, pending, loadOlder, loadNewer } = useWindow(doc, focus);
  const [toggled, setToggled] = useState<Toggled>({});
  const rows: Row[] = [
    ...layOut(nest(entries), { toggled, linked: focus, live: inTurn(session) && !loadNewer }),
    ...pending.map((entry) => ({
      key: String(entry.index),
      depth: 0,
      open: true,
      item: { entry, children: [] },
    })),
  ];

  // A note, as of a change of agent, leaves an error the last thing that happened.
  const lastEvent = !loadNewer && entries.findLast(({ type }) => type !== "system" && type !== "turn_end");

  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [placed, setPlaced] = useState(false);
  const { away, toEnd, stay } = useFollow(
    scroller,
    focus === undefined,
    !loadNewer && (placed || focus === undefined),
  );
  const jump = loadNewer ? leaveFocus : toEnd;
  useEffect(() => onSent(session.id, jump), [session.id, jump]);

  const target = focus === undefined ? -1 : rowOf(rows, focus);
  useLayoutEffect(() => {
    if (placed || rows.length === 0) return;
    if (target >= 0) list.current?.scrollToIndex(target, { offset: -LEAD });
    else list.current?.scrollToIndex(rows.length - 1, { align: "end" });
    setPlaced(true);
  }, [placed, rows.length, target]);

  useMarks(scroller, target >= 0, (depth) => {
    if (!list.current || list.current.getItemSize(target) < depth) return false; // it is not measured yet
    if (depth > list.current.viewportSize / 2) list.current.scrollToIndex(target, { offset: depth - LEAD });
    return true;
  });

  const prepended = usePrepended(scroller, entries[0]?.index, (entry, top) =>
    list.current?.scrollToIndex(rowOf(rows, entry), { offset: -top }),
  );

  function scrolled(offset: number) {
    if (!list.current) return;
    if (offset < AHEAD && loadOlder) loadOlder();
    else if (list.current.scrollSize - list.current.viewportSize - offset < AHEAD) loadNewer?.();
  }

  const toggle = useCallback(
    (key: string, open: boolean) => {
      stay(); // what was clicked stays under the pointer
      setToggled((was) => ({ ...was, [key]: open }));
    },
    [stay],
  );

  return (
    <div className="conversation">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} className="conversation-scroll" aria-label="Conversation" tabIndex={0}>
        <div className="conversation-edge" style={{ height: TOP }}>
          {loadOlder && (
            <Button variant="quiet" onClick={loadOlder}>
              Show earlier
            </Button>
          )}
        </div>
        <Virtualizer
          ref={list}
          data={rows}
          shift={prepended}
          startMargin={TOP}
          bufferSize={400}
          keepMounted={pending.map((_, i) => rows.length - 1 - i)} // they may hold a half-written answer
          onScroll={scrolled}
        >
          {(row, i) => (
            <RowView
              key={row.key}
              row={row}
              session={session}
              linked={i === target}
              latest={row.item.entry === lastEvent}
              keyed={!away && row.item.entry === pending[0]}
              toggle={toggle}
            />
          )}
        </Virtualizer>
        <div className="conversation-edge">
          {loadNewer && (
            <Button variant="quiet" onClick={loadNewer}>
              Show later
            </Button>
          )}
        </div>
        {session.entry_count === 0 && (
          <Empty icon={MessagesSquare} title="Nothing has been said yet">
            <p>
              {session.agent} will work in <span className="mono">{session.cwd}</span>
            </p>
          </Empty>
        )}
      </section>
      {away && (
        <Button className="jump" icon={ArrowDown} onClick={jump}>
          {session.status === "waiting" ? "Needs your answer" : "Latest"}
        </Button>
      )}
    </div>
  );
}
