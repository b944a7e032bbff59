import { memo } from "react";
import { create } from "zustand";
import { CopyButton } from "../ui/Copy";

/** Longer code stays plain: its colours would cost thousands of elements. */
const MAX_HIGHLIGHTED = 12_000;
const HIGHLIGHTER_DELAY = 300;

const useHighlighter = create<Partial<typeof import("./highlight")>>(() => ({}));
let requested = false;

function loadHighlighter() {
  if (requested) return;
  requested = true;
  const load = () =>
    import("./highlight").then(
      ({ highlight }) => useHighlighter.setState({ highlight }),
      () => {}, // the code is readable without colours
    );
  // It takes long to evaluate, so the conversation gets on screen first.
  setTimeout(load, HIGHLIGHTER_DELAY);
}

interface Props {
  code: string;
  /** The language's name, or a file's extension. */
  language?: string;
}

/** Code as plain text at once, and in colour when the highlighter has loaded. */
export const Highlighted = memo(function Highlighted({ code, language }: Props) {
  const { highlight } = useHighlighter();
  if (!language || code.length > MAX_HIGHLIGHTED) return code;
  loadHighlighter();
  return highlight ? highlight(code, language) : code;
});

export function CodeBlock({ code, language }: Props) {
  return (
    <div className="code-block">
      <pre>
        <Highlighted code={code} language={language} />
      </pre>
      <CopyButton text={code} label="Copy code" />
    </div>
  );
}

export function languageOf(path: string): string | undefined {
  return path.toLowerCase().match(/[^./]+$/)?.[0];
}
