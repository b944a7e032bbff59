// Messages wait here, in the browser's database, from when they are sent until the daemon has
// them. Each has its id from the start, so sending one twice, or from two tabs, delivers it once.
import { createStore, del, set, values } from "idb-keyval";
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
  /** Its text was changed, perhaps after the daemon had got it. */
  edited?: boolean;
  /** Why the daemon refused it. It stays until it is sent again or discarded. */
  refusal?: string;
}

const RETRY_MS = 3000;

const database = createStore("agentd-outbox", "messages");
const otherTabs = new BroadcastChannel("agentd-outbox");
const sent = new EventTarget();

export const useOutbox = create<Outgoing[]>(() => []);

async function read(): Promise<Outgoing[]> {
  const all = (await values<Outgoing>(database)).sort((a, b) => a.at - b.at);
  useOutbox.setState(all, true);
  return all;
}

otherTabs.onmessage = read;

async function changed(write: Promise<void>) {
  await write;
  otherTabs.postMessage(null);
  await read();
}

const keep = (message: Outgoing) => changed(set(message.id, message, database));

export const discard = (id: string) => changed(del(id, database));

/** Takes a message for delivery. It is safe once this gives true; a failure is shown. */
export async function send(session: string, prompt: Prompt): Promise<boolean> {
  // crypto.randomUUID is missing over plain HTTP.
  const id = Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) =>
    n.toString(16).padStart(8, "0"),
  ).join("");
  if (!(await attempt(keep({ id, session, prompt, at: Date.now() })))) return false;
  sent.dispatchEvent(new Event(session));
  deliverOutbox();
  return true;
}

export async function resend(message: Outgoing, content: string) {
  await keep({ ...message, prompt: { ...message.prompt, content }, edited: true, refusal: undefined });
  deliverOutbox();
}

export function onSent(session: string, listener: () => void): () => void {
  sent.addEventListener(session, listener);
  return () => sent.removeEventListener(session, listener);
}

let delivering: Promise<unknown> = Promise.resolve();
let retry: ReturnType<typeof setTimeout> | undefined;

/** Hands over what waits, in order, and keeps trying for as long as the daemon is away. */
export function deliverOutbox() {
  delivering = delivering.then(() => attempt(deliver()));
}

// The user may edit or withdraw a message while it travels, so the outbox is read anew after every wait.
const waiting = async () => (await read()).filter(({ refusal }) => !refusal);

async function deliver() {
  clearTimeout(retry);
  for (;;) {
    const [next] = await waiting();
    if (!next) return;
    const unchanged = ({ id, prompt }: Outgoing) => id === next.id && prompt.content === next.prompt.content;
    try {
      await handOver(next);
      if ((await waiting()).some(unchanged)) await discard(next.id);
    } catch (error) {
      const left = await waiting();
      if (isRefusal(error)) {
        if (left.some(unchanged)) await keep({ ...next, refusal: messageOf(error) });
        toast(`A message was not sent. ${messageOf(error)}`, "bad"); // its session may not be on screen
        continue;
      }
      await Promise.all(
        left.filter(({ stalled }) => !stalled).map((message) => keep({ ...message, stalled: true })),
      );
      retry = setTimeout(deliverOutbox, RETRY_MS);
      return;
    }
  }
}

async function handOver({ id, session, prompt, edited }: Outgoing) {
  const { content = "" } = prompt;
  const stored = await messages.send(session, { ...prompt, id }, patience(prompt));
  if (edited && stored.content !== content) await messages.edit(session, id, content);
}

/** A request that hangs is given up and made again: after ten seconds, and more for its size. */
function patience({ content = "", images = [] }: Prompt): AbortSignal {
  const bytes = images.reduce((sum, { data = "" }) => sum + data.length, content.length);
  return AbortSignal.timeout(10_000 + Math.ceil(bytes / 20));
}

/** A stopping daemon, a proxy without one and a lapsed token all pass; anything else is an answer. */
function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && ![0, 401, 502, 503, 504].includes(error.status);
}
