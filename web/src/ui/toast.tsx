import { CircleAlert, CircleCheck, X } from "lucide-react";
import { create } from "zustand";
import { IconButton } from "./Button";

interface Toast {
  text: string;
  tone: "good" | "bad";
}

const useToasts = create<Toast[]>(() => []);

function dismiss(gone: Toast) {
  useToasts.setState((all) => all.filter((shown) => shown !== gone), true);
}

/** Shows a short message for a while; a bad one stays long enough to be read twice. */
export function toast(text: string, tone: Toast["tone"] = "good") {
  const added = { text, tone };
  useToasts.setState((all) => [...all.filter((shown) => shown.text !== text), added], true);
  setTimeout(() => dismiss(added), tone === "bad" ? 12_000 : 3000);
}

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^(?!agentd|git\b)[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/** Waits for some work and says whether it succeeded. A failure is shown as a toast. */
export async function attempt(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    toast(messageOf(error), "bad");
    return false;
  }
}

export function Toasts() {
  return (
    <div className="toasts stack" role="status" aria-live="polite">
      {useToasts().map((shown) => (
        <div key={shown.text} className="toast row">
          {shown.tone === "bad" ? <CircleAlert className="bad" /> : <CircleCheck className="good" />}
          <p className="grow plain-text">{shown.text}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}
