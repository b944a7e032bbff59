import { useSyncExternalStore } from "react";
import { age, duration } from "./format";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

function Ticking({ time, format }: { time: string; format: (ms: number) => string }) {
  const text = useSyncExternalStore(everySecond, () => format(Math.max(0, Date.now() - Date.parse(time))));
  return (
    <time className="figure" dateTime={time} title={new Date(time).toLocaleString()}>
      {text}
    </time>
  );
}

/** How long ago something happened: "5m ago". */
export function Ago({ time }: { time: string }) {
  return <Ticking time={time} format={age} />;
}

/** A running clock: "1m 12s". */
export function Elapsed({ since }: { since: string }) {
  return <Ticking time={since} format={(ms) => duration(ms - (ms % 1000))} />;
}
