import type { JSONPatchDocument } from "immutable-json-patch";
import { Replica } from "./replica";

export interface Live<T> {
  /** Absent until the first snapshot is whole. It stays, stale, while the daemon is away. */
  doc?: T;
  link: "connecting" | "live" | "away" | "gone";
  /** Counts snapshots: what was fetched beside an earlier one may no longer hold. */
  epoch: number;
}

export type Socket = Pick<WebSocket, "onmessage" | "onclose" | "close">;

export interface Source {
  /** Connects, asking only for what changed if there is a cursor. */
  connect: (cursor: string) => Socket;
  /** Asked after each disconnection, since a browser hides why a WebSocket was refused. */
  isGone: () => Promise<boolean>;
  /** The path that only a snapshot replaces. */
  root: string;
}

interface Frame {
  JsonPatch?: JSONPatchDocument;
  cursor?: string;
  Ready?: boolean;
}

/** However fast patches come, the page hears of them once in this many milliseconds. */
const FRAME_MS = 50;
/** A page that cannot keep up hears less often, so that it has time for keys, but at least this often. */
const SLOWEST_FRAME_MS = 500;

/** How long to wait before connecting again, after so many failures in a row. */
export function retryDelay(failures: number): number {
  return Math.min(200 * 2 ** failures, 2000);
}

/** Keeps a copy of one of the daemon's documents, through any disconnection. Returns a way to stop. */
export function follow<T>(source: Source, publish: (live: Live<T>) => void): () => void {
  const replica = new Replica<T>();
  let live: Live<T> = { link: "connecting", epoch: 0 };
  let [epoch, cursor, failures, stopped] = [0, "", 0, false];
  let socket: Socket;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let pause: ReturnType<typeof setTimeout> | undefined;
  let unpublished = false;

  function show(link: Live<T>["link"], wait = FRAME_MS) {
    live = { ...live, link };
    unpublished = pause !== undefined;
    if (unpublished || stopped) return;
    const due = Date.now() + wait;
    pause = setTimeout(() => {
      pause = undefined;
      const late = Math.max(0, Date.now() - due);
      if (unpublished) show(live.link, Math.min((FRAME_MS + wait) / 2 + 2 * late, SLOWEST_FRAME_MS));
    }, wait);
    if (link === "live") live = { link, epoch, doc: replica.read() };
    publish(live);
  }

  function receive(frame: Frame) {
    if (frame.JsonPatch) {
      for (const operation of frame.JsonPatch) replica.apply(operation);
      if (frame.JsonPatch.some((operation) => operation.path === source.root)) epoch++;
      cursor = frame.cursor ?? cursor;
    }
    if (frame.Ready) failures = 0;
    if (frame.Ready || (frame.JsonPatch && live.link === "live")) show("live");
  }

  function connect() {
    socket = source.connect(cursor);
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      try {
        receive(JSON.parse(data));
      } catch {
        cursor = ""; // this copy cannot be trusted any more: ask for a snapshot
        hangUp();
        lost();
      }
    };
  }

  function hangUp() {
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  async function lost() {
    if (live.link === "live") live = { ...live, epoch, doc: replica.read() }; // its last words may be unpublished
    show(failures > 0 ? "away" : "connecting"); // one blink is not worth a banner
    if (await source.isGone()) show("gone");
    else if (!stopped) retry = setTimeout(connect, retryDelay(failures++));
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(retry);
    hangUp();
  };
}
