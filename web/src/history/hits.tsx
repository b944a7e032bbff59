// How an entry that a search found is shown and addressed.
import {
  Bot,
  Brain,
  CircleAlert,
  CircleHelp,
  FileOutput,
  Info,
  type LucideIcon,
  User,
  Wrench,
} from "lucide-react";
import { createElement } from "react";
import type { Hit } from "../api/history";
import { entryPath } from "../session/sessions";

export const entryTypes: Record<string, { label: string; icon: LucideIcon }> = {
  user: { label: "Prompts", icon: User },
  assistant: { label: "Replies", icon: Bot },
  thinking: { label: "Thinking", icon: Brain },
  tool_use: { label: "Tool calls", icon: Wrench },
  tool_result: { label: "Tool output", icon: FileOutput },
  approval_request: { label: "Requests", icon: CircleHelp },
  system: { label: "Notes", icon: Info },
  error: { label: "Errors", icon: CircleAlert },
};

export const hitKey = (hit: Hit) => `${hit.session_id}/${hit.index}`;

/** The entry's address, with the words to mark there. */
export function hitPath({ session_id, index, parts }: Hit): string {
  const words = new Set(parts.filter(({ match }) => match).map(({ text }) => text.toLowerCase()));
  return entryPath(session_id, index, [...words]);
}

export function HitIcon({ hit }: { hit: Hit }) {
  const { label, icon: Icon } = entryTypes[hit.type] ?? { label: hit.type, icon: Info };
  return (
    <Icon role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}

export function Snippet({ parts, className }: { parts: Hit["parts"]; className: string }) {
  const pieces = parts.map(({ text, match }) => (match ? createElement("mark", null, text) : text));
  return createElement("span", { className }, ...pieces);
}
