import { openSocket } from "./client";
import { retryDelay } from "./stream";

interface Listener {
  /** Each connection starts with the shell's scrollback. */
  opened: () => void;
  /** Call `shown` when the bytes have been drawn. */
  output: (bytes: Uint8Array, shown: () => void) => void;
  exited: (code: number) => void;
  closed: () => void;
}

/** With more than this waiting to be drawn, the rest of a flood is skipped by connecting again. */
const MAX_BACKLOG = 8 << 20;
/** A long paste goes up in frames of this size. */
const FRAME_BYTES = 16 << 10;

/** Connects to a shell, and again whenever the connection is lost, until the shell ends. */
export function attachShell(sessionId: string, id: string, listener: Listener) {
  let socket: WebSocket;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let [failures, backlog, ended] = [0, 0, false];

  function connect() {
    socket = openSocket(`/sessions/${sessionId}/terminals/${id}/stream`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      failures = 0;
      listener.opened();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data !== "string") return draw(new Uint8Array(data));
      const { exit } = JSON.parse(data) as { exit?: number };
      if (exit === undefined) return;
      ended = true;
      listener.exited(exit);
    };
    socket.onclose = () => {
      listener.closed();
      if (!ended) retry = setTimeout(connect, retryDelay(failures++));
    };
  }

  function draw(bytes: Uint8Array) {
    if (backlog > MAX_BACKLOG) return socket.close();
    backlog += bytes.length;
    listener.output(bytes, () => {
      backlog -= bytes.length;
    });
  }

  function send(frame: Uint8Array | string) {
    if (socket.readyState === WebSocket.OPEN) socket.send(frame);
  }

  connect();
  return {
    write(bytes: Uint8Array) {
      for (let at = 0; at < bytes.length; at += FRAME_BYTES) send(bytes.subarray(at, at + FRAME_BYTES));
    },
    resize: (cols: number, rows: number) => send(JSON.stringify({ resize: { cols, rows } })),
    detach() {
      clearTimeout(retry);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
