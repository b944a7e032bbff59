// Messages wait here, in the browser's database, from when they are sent until the daemon has
// them. Each has its id from the start, so sending one twice, or from two tabs, delivers it once.
// Any of them may have reached the daemon unacknowledged, so a withdrawal is delivered too.
import { createStore, delMany, promisifyRequest, setMany, values } from "idb-keyval";
import { create } from "zustand";
import { messages } from "../api/calls";
import { ApiError } from "../api/client";
import type { Prompt } from "../api/types";
import { attempt, messageOf, toast } from "../ui/toast";

export interface Outgoing {
  id: string;
  session: string;
  prompt: Prompt;
  /** Orders the messages. */
  at: number;
  /** The daemon did not answer for it, or for one before it. */
  stalled?: boolean;
  /** It is being edited, and its session's later messages wait with it. */
  held?: boolean;
  /** It is to be taken back, not sent. */
  withdrawn?: boolean;
  /** The id of the withdrawn message that it is an edit of. */
  replaces?: string;
  /** Why the daemon refused it. It stays until it is sent again or withdrawn. */
  refusal?: string;
}

const RETRY_MS = 3000;
const HUNG = new Error("agentd did not answer in time.");

const database = createStore("agentd-outbox", "messages");
const otherTabs = new BroadcastChannel("agentd-outbox");
const sent = new EventTarget();

/** What waits to be sent. */
export const useOutbox = create<Outgoing[]>(() => []);

async function read(): Promise<Outgoing[]> {
  const all = (await values<Outgoing>(database)).sort((a, b) => a.at - b.at);
  useOutbox.setState(
    all.filter(({ withdrawn }) => !withdrawn),
    true,
  );
  return all;
}

otherTabs.onmessage = read;

async function changed(write: Promise<unknown>) {
  await write;
  otherTabs.postMessage(null);
  await read();
}

/** A withdrawal has a key of its own, so that the end of its message's delivery cannot delete it. */
const keyOf = ({ id, withdrawn }: Outgoing) => (withdrawn ? `${id}.withdrawn` : id);

const keep = (...all: Outgoing[]) =>
  changed(
    setMany(
      all.map((message) => [keyOf(message), message]),
      database,
    ),
  );

export const discard = (...all: Outgoing[]) => changed(delMany(all.map(keyOf), database));

/** Changes a message, unless it has left the outbox. */
function amend(message: Outgoing, change: Partial<Outgoing>) {
  const amended = database("readwrite", (store) => {
    const stored = store.get(keyOf(message));
    stored.onsuccess = () => stored.result && store.put({ ...stored.result, ...change }, keyOf(message));
    return promisifyRequest(store.transaction);
  });
  return changed(amended);
}

// crypto.randomUUID is missing over plain HTTP.
const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(16).padStart(8, "0")).join("");

/** Takes a message for delivery. It is safe once this gives true; a failure is shown. */
export async function send(session: string, prompt: Prompt): Promise<boolean> {
  if (!(await attempt(keep({ id: newId(), session, prompt, at: Date.now() })))) return false;
  sent.dispatchEvent(new Event(session));
  deliverOutbox();
  return true;
}

export async function withdraw(message: Outgoing, ...instead: Outgoing[]) {
  await keep({ ...message, prompt: {}, withdrawn: true, refusal: undefined }, ...instead);
  await discard(message);
  travelling.abort(); // the withdrawal does not wait for a slow request
  deliverOutbox();
}

/** Keeps a message from the agent while it is edited: it is withdrawn, and this gives a copy that waits in its place. */
export async function hold(message: Outgoing): Promise<Outgoing> {
  if (message.held || message.refusal) return message;
  const copy = { ...message, id: newId(), held: true, replaces: message.id };
  await withdraw(message, copy);
  return copy;
}

/** Lets a message go that was held or refused. */
export async function resend(message: Outgoing, content: string) {
  await keep({ ...message, prompt: { ...message.prompt, content }, held: false, refusal: undefined });
  deliverOutbox();
}

/** Lets a held message go as it is. One that was refused meanwhile stays so. */
export async function release(message: Outgoing) {
  await amend(message, { held: false });
  deliverOutbox();
}

export function onSent(session: string, listener: () => void): () => void {
  sent.addEventListener(session, listener);
  return () => sent.removeEventListener(session, listener);
}

let delivering: Promise<unknown> = Promise.resolve();
let travelling = new AbortController();
let retry: ReturnType<typeof setTimeout> | undefined;

/** Hands over what waits, in order, and keeps trying for as long as the daemon is away. */
export function deliverOutbox() {
  delivering = delivering.then(() => attempt(deliver()));
}

function nextOf(all: Outgoing[]): Outgoing | undefined {
  const waiting = all.filter(({ refusal }) => !refusal);
  const isHeld = ({ session, at }: Outgoing) =>
    waiting.some((other) => other.held && other.session === session && other.at <= at);
  return all.find(({ withdrawn }) => withdrawn) ?? waiting.find((message) => !isHeld(message));
}

async function deliver() {
  clearTimeout(retry);
  for (;;) {
    travelling = new AbortController();
    const next = nextOf(await read());
    if (!next) return;
    const { id, session, prompt } = next;
    const { signal } = travelling;
    const hung = setTimeout(() => travelling.abort(HUNG), patience(prompt));
    try {
      await (next.withdrawn
        ? messages.withdraw(session, id, signal)
        : messages.send(session, { ...prompt, id }, signal));
      await discard(next);
    } catch (error) {
      if (isRefusal(error)) await refused(next, error);
      else if (!signal.aborted || signal.reason === HUNG) break;
    } finally {
      clearTimeout(hung);
    }
  }
  await Promise.all(
    (await read()).filter(({ stalled }) => !stalled).map((message) => amend(message, { stalled: true })),
  );
  retry = setTimeout(deliverOutbox, RETRY_MS);
}

/** The toasts are there because the session may not be on screen. */
async function refused(message: Outgoing, error: ApiError) {
  if (!message.withdrawn) {
    toast(`A message was not sent. ${messageOf(error)}`, "bad");
    return amend(message, { refusal: messageOf(error) });
  }
  if (error.code === "message_not_queued") {
    toast("It was too late to take a message back: the agent has it.", "bad");
    const edit = (await read()).find(({ replaces }) => replaces === message.id);
    if (edit) await amend(edit, { refusal: "The agent already has the first version of this message." });
  }
  await discard(message);
}

/** A request that hangs is given up and made again: after ten seconds, and more for its size. */
function patience({ content = "", images = [] }: Prompt): number {
  const bytes = images.reduce((sum, { data = "" }) => sum + data.length, content.length);
  return 10_000 + Math.ceil(bytes / 20);
}

/** A stopping daemon, a proxy without one and a lapsed token all pass; anything else is an answer. */
function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && ![0, 401, 502, 503, 504].includes(error.status);
}
