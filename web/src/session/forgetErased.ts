import { sessions } from "../api/calls";
import { isGone, useLiveOverview } from "../api/live";
import { commentedOn, draftsOf } from "../changes/drafts";
import { draftKeys, dropDrafts } from "../composer/draft";
import { discard, useOutbox } from "../composer/outbox";

/** A session's id, in the key of a message, an answer or a form. */
const SESSION = /(?:^agentd\.draft\.(?:[a-z]+\.)?|\/sessions\/)([0-9a-f]{12})\b/;

/** Deletes what this browser keeps for sessions that are no more, now and whenever one goes. Returns a way to stop. */
export function forgetErased(): () => void {
  return useLiveOverview.subscribe(({ doc, epoch }, before) => {
    const [now, then] = [doc?.sessions ?? {}, before.doc?.sessions ?? {}];
    const lost = now !== then && Object.keys(then).some((id) => !now[id]);
    if (lost || epoch !== before.epoch) sweep(now).catch(console.error);
  });
}

async function sweep(live: Record<string, unknown>) {
  const keys = await draftKeys();
  const ownerOf = (key: string) => key.match(SESSION)?.[1];
  const outgoing = useOutbox.getState();
  for (const id of new Set([
    ...keys.map(ownerOf),
    ...commentedOn(),
    ...outgoing.map(({ session }) => session),
  ])) {
    // An archived session is not live either, so the daemon is asked.
    if (!id || live[id] || !(await isGone(sessions.get(id)))) continue;
    draftsOf(id).remove(...draftsOf(id).all());
    await dropDrafts(keys.filter((key) => ownerOf(key) === id));
    await discard(...outgoing.filter(({ session }) => session === id));
  }
}
