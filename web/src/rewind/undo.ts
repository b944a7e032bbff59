import { pulseOf, useFresh } from "../api/fresh";
import { review } from "../api/review";
import type { Entry, Session } from "../api/types";

export const marksRewind = ({ code }: Entry) => code === "rewound" || code === "files_rewound";

export const rewindsKey = (session: Session) => ["rewinds", session.id];

/** A way to take back the rewind that an entry tells of, unless that has been done. */
export function useUndo(session: Session, entry: Entry) {
  const { data, refresh } = useFresh(rewindsKey(session), () => review.rewinds(session.id), pulseOf(session));
  const made = data?.findLast(({ created_at }) => Date.parse(created_at) <= Date.parse(entry.time));
  if (!made || made.undone || made.undoes) return undefined;
  return () => review.undoRewind(session.id, made.id).then(refresh);
}
