import type { ReactNode } from "react";
import { create } from "zustand";
import { withoutAdvice } from "./Explained";
import { Remedy, remedyOf } from "./remedy";

interface Toast {
  text: string;
  tone: "good" | "bad";
  button?: ReactNode;
}

export const useToasts = create<Toast[]>(() => []);

export function dismiss(gone: (shown: Toast) => boolean) {
  useToasts.setState((all) => all.filter((shown) => !gone(shown)), true);
}

/** Shows a short message for a while; one that is bad or has a button stays long enough to be read twice. */
export function toast(text: string, tone: Toast["tone"] = "good", button?: ReactNode) {
  const added = { text, tone, button };
  useToasts.setState((all) => [...all.filter((shown) => shown.text !== text), added], true);
  setTimeout(() => dismiss((shown) => shown === added), tone === "bad" || button ? 12_000 : 3000);
}

export function toastFailure(error: unknown) {
  const remedy = remedyOf(error);
  const text = remedy ? withoutAdvice(messageOf(error)) : messageOf(error);
  toast(
    text,
    "bad",
    remedy && <Remedy remedy={remedy} done={() => dismiss((shown) => shown.text === text)} />,
  );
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
    toastFailure(error);
    return false;
  }
}
