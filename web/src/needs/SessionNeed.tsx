import { lazy } from "react";
import { useNeeds } from "../api/needs";
import type { Session } from "../api/types";

const Notice = lazy(() => import("./NeedNotice"));

/** Above a session's composer: what its task needs. */
export function SessionNeed({ session }: { session: Session }) {
  const need = useNeeds().find(({ session_id, task_id }) => task_id && session_id === session.id);
  return need && <Notice of={need} />;
}
