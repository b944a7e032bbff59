import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { follow, type Live, type Socket } from "./stream";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const add = (path: string, value: unknown, cursor: string) => ({
  JsonPatch: [{ op: "add", path, value }],
  cursor,
});
const snapshot = add("/entries", { 0: { chunks: ["a"] } }, "c1");
const ready = { Ready: true };

function client(gone = false) {
  const cursors: string[] = [];
  const seen: Live<unknown>[] = [];
  let socket: Socket;
  const connect = (cursor: string) => {
    cursors.push(cursor);
    socket = { onmessage: null, onclose: null, close() {} };
    return socket;
  };
  const stop = follow({ connect, isGone: async () => gone, root: "/entries" }, (live) => seen.push(live));
  return {
    cursors,
    seen,
    stop,
    async receive(...frames: object[]) {
      for (const frame of frames) {
        socket.onmessage?.call(
          socket as WebSocket,
          new MessageEvent("message", { data: JSON.stringify(frame) }),
        );
      }
      await vi.runAllTimersAsync();
    },
    async drop() {
      socket.onclose?.call(socket as WebSocket, new Event("close") as CloseEvent);
      await vi.runAllTimersAsync();
    },
  };
}

test("nothing is shown before the snapshot is whole", async () => {
  const c = client();
  await c.receive(snapshot);
  expect(c.seen).toEqual([]);
  await c.receive(ready, { unknown: "frame" });
  expect(c.seen).toEqual([{ link: "live", epoch: 1, doc: { entries: { 0: { chunks: ["a"] } } } }]);
});

test("a burst of patches is shown at once, then once more with all of it", async () => {
  const c = client();
  await c.receive(snapshot, ready);
  await c.receive(...["b", "c", "d"].map((text) => add("/entries/0/chunks/-", text, "c2")));
  expect(c.seen.slice(1).map(({ doc }) => doc)).toEqual([
    { entries: { 0: { chunks: ["a", "b"] } } },
    { entries: { 0: { chunks: ["a", "b", "c", "d"] } } },
  ]);
});

test("it keeps its document while the daemon is away, and catches up from its cursor", async () => {
  const c = client();
  await c.receive(snapshot, ready);
  await c.drop();
  await c.drop();
  expect(c.seen.at(-1)).toMatchObject({ link: "away", doc: { entries: { 0: {} } } });
  await c.receive(add("/entries/1", {}, "c2"), ready);
  expect(c.cursors).toEqual(["", "c1", "c1"]);
  expect(c.seen.at(-1)).toEqual({
    link: "live",
    epoch: 1,
    doc: { entries: { 0: { chunks: ["a"] }, 1: {} } },
  });
});

test("a patch that does not apply leads to a new snapshot", async () => {
  const c = client();
  await c.receive(snapshot, ready, add("/entries/7/chunks/-", "lost", "c2"));
  await c.receive(snapshot, ready);
  expect(c.cursors).toEqual(["", ""]);
  expect(c.seen.at(-1)).toMatchObject({ link: "live", epoch: 2 });
});

test("it does not connect again to what is gone, or once it is stopped", async () => {
  const [deleted, stopped] = [client(true), client()];
  await deleted.drop();
  stopped.stop();
  await stopped.drop();
  expect(deleted.seen.at(-1)?.link).toBe("gone");
  expect([deleted.cursors, stopped.cursors]).toEqual([[""], [""]]);
});
