import { MessageSquareOff, Unplug } from "lucide-react";
import { useContext, useMemo, useState, useSyncExternalStore } from "react";
import { Link, useParams, useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useLiveSession } from "../api/live";
import { Active } from "../app/commands";
import { useFeatures } from "../app/useFeatures";
import { Boundary } from "../ui/Boundary";
import { Empty, Loading, Page, useShownAs } from "../ui/Page";
import { PaneContext } from "./pane";
import { SessionHeader } from "./SessionHeader";
import { sessionPath, titleOf } from "./sessions";
import "./session.css";

const wide = matchMedia("(width >= 1200px)");

function watchWidth(changed: () => void) {
  wide.addEventListener("change", changed);
  return () => wide.removeEventListener("change", changed);
}

/** /sessions/ID[/TAB][?entry=INDEX[&mark=WORD…]][&beside=ID] */
export function SessionPage() {
  const { id = "", tab = "" } = useParams();
  const [query] = useSearchParams();
  const roomy = useSyncExternalStore(watchWidth, () => wide.matches);
  const beside = roomy && query.get("beside") !== id ? query.get("beside") : null;
  const linked = /^\d+$/.test(query.get("entry") ?? "") ? Number(query.get("entry")) : undefined;
  const [besideTab, setBesideTab] = useState("");
  const [focused, setFocused] = useState(id);

  const go = (tab: string, beside: string | null) =>
    navigate(sessionPath(id, tab) + (beside ? `?${new URLSearchParams({ beside })}` : ""));
  const second = beside !== null && focused === beside;
  const pane = (id: string, active: boolean, controls: PaneControls & { linked?: number }) => (
    <Active value={active}>
      <div
        className={active ? "pane fill active" : "pane fill"}
        onFocusCapture={() => setFocused(id)}
        onPointerDownCapture={() => setFocused(id)}
      >
        <SessionPane key={id} id={id} {...controls} />
      </div>
    </Active>
  );

  return (
    <div className={beside ? "panes split" : "panes"}>
      {pane(id, !second, {
        tab,
        linked,
        showTab: (name) => go(name, beside),
        openBeside: roomy && !beside ? (other) => go(tab, other) : undefined,
        close: beside ? () => navigate(sessionPath(beside, besideTab)) : undefined,
      })}
      {beside && pane(beside, second, { tab: besideTab, showTab: setBesideTab, close: () => go(tab, null) })}
    </div>
  );
}

export interface PaneControls {
  tab: string;
  showTab: (name: string) => void;
  openBeside?: (id: string) => void;
  close?: () => void;
}

function SessionPane({ id, linked, ...controls }: PaneControls & { id: string; linked?: number }) {
  const { sessionTabs } = useFeatures();
  const { doc, epoch, link } = useLiveSession(id);
  const { tab, showTab, openBeside, close } = controls;
  const session = doc?.session;

  useShownAs(useContext(Active) && session !== undefined && titleOf(session));

  // Words stream in many times a second, and change neither of these.
  const header = useMemo(
    () => session && <SessionHeader {...{ session, tab, showTab, openBeside, close }} />,
    [session, tab, showTab, openBeside, close],
  );
  const body = useMemo(() => {
    const shown = sessionTabs.find(({ name }) => name === tab) ?? sessionTabs[0];
    return session && shown && <shown.component session={session} />;
  }, [session, tab, sessionTabs]);

  if (link === "gone") {
    return (
      <Page title="Session">
        <Empty icon={MessageSquareOff} title="This session does not exist">
          <p>It was deleted, or the address is from another machine.</p>
          <Link href="/" className="button">
            Go home
          </Link>
        </Empty>
      </Page>
    );
  }
  if (!doc) {
    return (
      <Page title="Session">
        {link === "away" ? (
          <Empty icon={Unplug} title="Waiting for agentd">
            <p>This session opens as soon as agentd answers again. Its agent works on meanwhile.</p>
          </Empty>
        ) : (
          <Loading>Opening the session…</Loading>
        )}
      </Page>
    );
  }
  return (
    <PaneContext value={{ doc, epoch, linked, showTab }}>
      {header}
      <Boundary key={tab}>{body}</Boundary>
    </PaneContext>
  );
}
