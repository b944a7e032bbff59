import { type KeyboardEvent, useId, useState } from "react";

export interface Suggestion {
  value: string;
  hint?: string;
}

const SHOWN = 8;

interface Options {
  label: string;
  /** What was typed. A list that was dismissed comes back when this changes. */
  query: string;
  suggestions: Suggestion[];
  /** The list opens upwards, and Tab takes its first item. */
  inline?: boolean;
  /** Whether Enter takes the first item too. */
  presume?: (first: Suggestion) => boolean;
  pick: (value: string) => void;
  /** Whether more can be completed after this value. */
  goesOn?: (value: string) => boolean;
}

/** Completion for a text field: `list` goes beside the field, and `field` is spread on it. */
export function useSuggestions({ label, query, suggestions, inline, presume, pick, goesOn }: Options) {
  const id = useId();
  const [focused, setFocused] = useState(false);
  const [dismissed, setDismissed] = useState<string | null>(inline ? null : query);
  const [moved, setMoved] = useState<{ query: string; to: number }>();

  const items = focused && dismissed !== query ? suggestions.slice(0, SHOWN) : [];
  const open = items.length > 0;
  const current = moved?.query === query ? moved.to : items[0] && presume?.(items[0]) ? 0 : -1;
  const chosen = items[current];

  function take(value: string) {
    pick(value);
    setDismissed(inline || goesOn?.(value) ? null : value);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.shiftKey || event.metaKey || event.ctrlKey) return;
    if (!open) {
      if (event.key === "ArrowDown" && !inline) setDismissed(null);
      return;
    }
    if (event.key === "ArrowDown") setMoved({ query, to: (current + 1) % items.length });
    else if (event.key === "ArrowUp") setMoved({ query, to: (current > 0 ? current : items.length) - 1 });
    else if (event.key === "Escape") setDismissed(query);
    else if (chosen && (event.key === "Enter" || event.key === "Tab")) take(chosen.value);
    else if (inline && items[0] && event.key === "Tab") take(items[0].value);
    else return;
    event.preventDefault();
  }

  const list = open && (
    <div id={id} role="listbox" aria-label={label} className={`menu suggestions ${inline ? "above" : ""}`}>
      {items.map((item, i) => (
        <div
          key={item.value}
          id={`${id}-${i}`}
          role="option"
          tabIndex={-1}
          aria-selected={i === current}
          className="menu-item"
          onMouseMove={() => setMoved({ query, to: i })}
          onMouseDown={(event) => {
            event.preventDefault(); // the field keeps the focus
            take(item.value);
          }}
        >
          <span className="mono truncate">{item.value}</span>
          <span className="muted small truncate">{item.hint}</span>
          {inline && current < 0 && i === 0 && (
            <kbd className="wide-only" aria-hidden>
              Tab
            </kbd>
          )}
        </div>
      ))}
    </div>
  );
  const field = {
    "aria-autocomplete": "list" as const,
    "aria-controls": open ? id : undefined,
    "aria-activedescendant": chosen && `${id}-${current}`,
    onFocus: () => setFocused(true),
    onBlur: () => setFocused(false),
    onClick: () => setDismissed(null),
    onKeyDown,
  };
  return { list, field };
}
