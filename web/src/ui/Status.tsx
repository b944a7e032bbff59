import type { ReactNode } from "react";
import { useShownStatus } from "../api/needs";
import type { Session, Status } from "../api/types";

export const statusLabels: Record<Status, string> = {
  running: "Working",
  waiting: "Needs you",
  idle: "Idle",
  dormant: "Asleep",
  error: "Failed",
  queued: "Queued",
};

// Each status has its own shape, so that none is told by colour alone.
const shapes: Record<Status, ReactNode> = {
  running: (
    <>
      <circle cx="7" cy="7" r="5.25" opacity="0.25" />
      <path d="M7 1.75A5.25 5.25 0 0 1 12.25 7" />
    </>
  ),
  waiting: (
    <>
      <circle cx="7" cy="7" r="5.25" />
      <circle cx="7" cy="7" r="2.25" fill="currentColor" />
    </>
  ),
  idle: (
    <>
      <circle cx="7" cy="7" r="5.25" />
      <path d="m4.9 7.1 1.5 1.5 2.7-3" />
    </>
  ),
  dormant: <circle cx="7" cy="7" r="5.25" opacity="0.6" />,
  error: (
    <>
      <circle cx="7" cy="7" r="5.25" />
      <path d="m5.2 5.2 3.6 3.6m0-3.6L5.2 8.8" />
    </>
  ),
  queued: <circle cx="7" cy="7" r="5.25" strokeDasharray="1.1 3" />,
};

export function StatusIcon({ status }: { status: Status }) {
  return (
    <svg
      className={`status ${status}`}
      viewBox="0 0 14 14"
      fill="none"
      stroke="currentColor"
      strokeWidth="1.5"
      strokeLinecap="round"
      role="img"
      aria-label={statusLabels[status] ?? status}
    >
      {shapes[status] ?? shapes.dormant}
    </svg>
  );
}

export function SessionIcon({ session }: { session: Session }) {
  return <StatusIcon status={useShownStatus(session)} />;
}
