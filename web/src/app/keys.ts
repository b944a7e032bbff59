const mac = /Mac|iPhone|iPad/.test(navigator.userAgent);

/**
 * Every key. One that acts on an agent needs Alt, so that typing into the wrong place approves
 * nothing.
 */
export const keys = {
  palette: { label: "Command palette", mod: true, code: "KeyK" },
  next: { label: "Next session that needs you", alt: true, code: "KeyJ" },
  approve: { label: "Approve", alt: true, code: "KeyA" },
  deny: { label: "Deny", alt: true, code: "KeyD" },
  interrupt: { label: "Interrupt", alt: true, code: "KeyX" },
  create: { label: "New session", key: "c" },
  reply: { label: "Write a message", key: "r" },
  home: { label: "Home", key: "h" },
  help: { label: "Keyboard shortcuts", key: "?" },
} satisfies Record<string, Key>;

export interface Key {
  label: string;
  /** Command on a Mac, Control elsewhere. */
  mod?: boolean;
  alt?: boolean;
  /** Where the key is, for a chord: Alt changes the character on a Mac. */
  code?: string;
  key?: string;
}

export const MOD = mac ? "⌘" : "Ctrl";

export function keyName({ mod, alt, code, key }: Key): string {
  const letter = code?.replace("Key", "") ?? key?.toUpperCase();
  return [mod && MOD, alt && (mac ? "⌥" : "Alt"), letter].filter(Boolean).join(mac ? "" : " ");
}

export function matches({ mod = false, alt = false, code, key }: Key, event: KeyboardEvent): boolean {
  const [pressed, other] = mac ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.metaKey];
  if (pressed !== mod || other || event.altKey !== alt) return false;
  if (code ? event.code !== code || event.shiftKey : event.key !== key) return false;

  const target = event.target instanceof Element ? event.target : document.body;
  if (target.closest(".xterm")) return mac && mod; // the shell has a use for all the others
  if (mod) return true;
  if (target.closest("[role=dialog], [role=menu]")) return false;
  const field = target.closest<HTMLInputElement>(
    "textarea, select, input:not([type=radio], [type=checkbox])",
  );
  // On a Mac, Alt types characters.
  return !field || (alt && (!mac || field.value === ""));
}
