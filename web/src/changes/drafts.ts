// Comments that are not sent yet. Each keystroke is stored, so a reload loses none.
import type { LineComment } from "../api/review";
import { stored } from "../ui/stored";
import type { Surroundings } from "./lines";

export interface Draft extends LineComment, Surroundings {
  key: string;
}

const useAll = stored<Record<string, Draft[] | undefined>>("comments", {});
const none: Draft[] = [];

export const useDrafts = (session: string) => useAll((all) => all[session] ?? none);

/** The ids of the sessions that have comments. */
export const commentedOn = () =>
  Object.entries(useAll.getState()).flatMap(([id, drafts]) => (drafts ? id : []));

export function draftsOf(session: string) {
  const all = () => useAll.getState()[session] ?? none;
  const keep = (drafts: Draft[]) => useAll.setState({ [session]: drafts.length > 0 ? drafts : undefined });
  return {
    all,
    add: (place: Omit<Draft, "body" | "key">) =>
      keep([
        ...all().filter(({ body }) => body),
        { ...place, body: "", key: `${Date.now()}-${all().length}` },
      ]),
    change: (key: string, changed: Partial<Draft>) =>
      keep(all().map((draft) => (draft.key === key ? { ...draft, ...changed } : draft))),
    remove: (...gone: Draft[]) => keep(all().filter(({ key }) => !gone.some((draft) => draft.key === key))),
  };
}
