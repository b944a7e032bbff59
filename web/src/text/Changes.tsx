import { lazy } from "react";
import type { Change } from "../api/types";
import { Boundary } from "../ui/Boundary";
import { relative } from "../ui/format";
import { countChanges } from "./hunks";

const Diff = lazy(() => import("./Diff"));

export function DiffStat({ changes }: { changes: Change[] }) {
  return <LineCounts {...countChanges(changes.map((change) => change.diff).join("\n"))} />;
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="figure small">
      {added > 0 && <span className="good">+{added}</span>}{" "}
      {removed > 0 && <span className="bad">−{removed}</span>}
    </span>
  );
}

interface Props {
  changes: Change[];
  /** Paths are shown as seen from here. */
  root: string;
  /** Whether each file has a heading. */
  named: boolean;
  preview: number;
}

/** An agent's edits to some files. */
export function Changes({ changes, root, named, preview }: Props) {
  return changes.map((change) => (
    <div key={change.path} className="change">
      {named && (
        <div className="change-name row">
          <code className="grow plain-text">
            {relative(change.path, root)}
            {change.moved_to && ` → ${relative(change.moved_to, root)}`}
          </code>
          {change.kind === "add" && <span className="badge">new</span>}
          {change.kind === "delete" && <span className="badge bad">deleted</span>}
          <DiffStat changes={[change]} />
        </div>
      )}
      <Boundary>
        <Diff path={change.path} diff={change.diff} preview={preview} />
      </Boundary>
    </div>
  ));
}
