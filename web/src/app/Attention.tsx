import { useEffect } from "react";
import { useLocation } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useLiveOverview } from "../api/live";
import { useNeedCount } from "../api/needs";
import { useDaemon } from "../api/queries";
import type { Session } from "../api/types";
import { sessionPath, titleOf } from "../session/sessions";
import { useShown } from "../ui/Page";
import { LANES } from "./Logo";
import { usePreferences } from "./preferences";

/** Tells a user who is looking elsewhere what waits: in the tab's title and icon, and by notification. */
export function Attention() {
  const count = useNeedCount();
  const { name: page } = useShown();
  const shown = useLocation()[0] !== "/" && page;
  const host = useDaemon()?.hostname;

  useEffect(() => {
    const name = [shown, host ? `agentd on ${host}` : "agentd"].filter(Boolean).join(" · ");
    document.title = count > 0 ? `(${count}) ${name}` : name;
  }, [count, shown, host]);

  useEffect(() => document.querySelector("link[rel=icon]")?.setAttribute("href", icon(count)), [count]);

  useEffect(
    () =>
      useLiveOverview.subscribe(({ doc }, previous) => {
        if (!usePreferences.getState().notify || document.hasFocus()) return;
        for (const session of Object.values(doc?.sessions ?? {})) {
          const before = previous.doc?.sessions[session.id];
          const text = previous.doc && news(before, session);
          if (text) notify(session, text);
        }
      }),
    [],
  );
  return null;
}

function icon(count: number): string {
  const mark =
    count > 0
      ? `<text x="16" y="24" text-anchor="middle" font-family="sans-serif" font-size="22" font-weight="700">${count > 9 ? "9+" : count}</text>`
      : `<path d="${LANES}" stroke="#fff" stroke-width="3" stroke-linecap="round"/>`;
  const square = `<rect width="32" height="32" rx="8" fill="${count > 0 ? "#efb553" : "#4f58d4"}"/>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">${square}${mark}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

function news(before: Session | undefined, now: Session): string | undefined {
  if (before?.status === now.status) return;
  if (now.status === "waiting") return "Needs you";
  if (!before) return;
  if (now.status === "error") return "Failed";
  if (now.status === "idle" && before.status === "running" && now.last_outcome !== "interrupted") {
    return now.last_outcome === "error" ? "Failed" : "Finished";
  }
}

function notify(session: Session, text: string) {
  try {
    // The tag makes several tabs raise one notification.
    const notification = new Notification(`${text}: ${titleOf(session)}`, {
      body: session.status_reason ?? session.activity,
      tag: `${session.id}/${session.entry_count}`,
    });
    notification.onclick = () => {
      window.focus();
      navigate(sessionPath(session.id));
    };
  } catch {
    // Chrome on Android lets only a service worker notify.
  }
}
