import { Check, Copy, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";
import { attempt } from "./toast";

export async function copy(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);

  // Over plain HTTP from another machine, only the older way is open.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser does not allow copying on this address.");
}

interface Props {
  /** A function fetches it first. */
  text: string | (() => Promise<string>);
  label: string;
  icon?: LucideIcon;
}

export function CopyButton({ text, label, icon = Copy }: Props) {
  const [copied, setCopied] = useState(false);
  const click = async () => {
    setCopied(await attempt(typeof text === "string" ? copy(text) : text().then(copy)));
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? Check : icon} label={copied ? "Copied" : label} onClick={click} />;
}
