import type { Change, Entry } from "../api/types";
import { Changes } from "../text/Changes";
import { CodeBlock } from "../text/Code";
import { Markdown } from "../text/Markdown";
import { reveal } from "../text/reveal";
import { plural } from "../ui/format";

export function headline({ kind, changes = [], questions = [], tool }: Entry): string {
  switch (kind) {
    case "command":
      return "Run this command?";
    case "file_change":
      return changes.length > 1 ? `Change ${plural(changes.length, "file")}?` : "Change this file?";
    case "question":
      return questions.length > 1 ? plural(questions.length, "question") : "A question";
    case "plan":
      return "Go ahead with this plan?";
    default:
      return `Use ${tool || "this tool"}?`;
  }
}

function revealed({ kind, path, moved_to, diff }: Change): Change {
  return {
    kind,
    path: reveal(path),
    moved_to: moved_to && reveal(moved_to),
    diff: reveal(diff.replaceAll("\r\n", "\n")),
  };
}

/** Exactly what a request would do. */
export function Request({ entry, root }: { entry: Entry; root: string }) {
  const { command, cwd, changes = [], plan, input, reason } = entry;
  return (
    <>
      {reason && <p className="muted plain-text">{reason}</p>}
      {command && <CodeBlock code={reveal(command)} language="bash" />}
      {cwd && cwd !== root && (
        <p className="muted small plain-text">
          in <code>{reveal(cwd)}</code>
        </p>
      )}
      {changes.length > 0 && (
        <div className="request-changes">
          <Changes changes={changes.map(revealed)} root={root} named preview={24} />
        </div>
      )}
      {plan && <Markdown text={plan} />}
      {!command && !plan && changes.length === 0 && input !== undefined && (
        <CodeBlock code={reveal(JSON.stringify(input, null, 2))} language="json" />
      )}
    </>
  );
}
