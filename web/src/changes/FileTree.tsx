import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { VList } from "virtua";
import type { FileDiff } from "../api/review";
import { LineCounts } from "../text/Changes";
import { tones } from "./FileCard";
import type { TreeRow } from "./tree";

interface Props {
  rows: TreeRow[];
  files: Map<string, FileDiff>;
  /** The file at the top of the diff. */
  current?: string;
  show: (path: string) => void;
}

export function FileTree({ rows, files, current, show }: Props) {
  const [closed, setClosed] = useState<string[]>([]);
  const toggle = (path: string) =>
    setClosed(closed.includes(path) ? closed.filter((other) => other !== path) : [...closed, path]);
  const visible = rows.filter(
    ({ path }) => !closed.some((folder) => path !== folder && path.startsWith(folder)),
  );

  return (
    <nav className="file-tree" aria-label="Changed files">
      <VList data={visible}>
        {({ path, name, depth }) => {
          const file = files.get(path);
          return (
            <button
              key={path}
              type="button"
              className="file-node row"
              style={{ paddingLeft: 8 + 12 * depth }}
              title={path}
              aria-current={path === current || undefined}
              aria-expanded={file ? undefined : !closed.includes(path)}
              onClick={() => (file ? show(path) : toggle(path))}
            >
              {file ? (
                <span className={`file-status ${tones[file.status]}`} role="img" aria-label={file.status}>
                  {file.status.charAt(0)}
                </span>
              ) : (
                <ChevronRight className="chevron" />
              )}
              <span className="grow truncate">{name}</span>
              {file && <LineCounts added={file.additions} removed={file.deletions} />}
            </button>
          );
        }}
      </VList>
    </nav>
  );
}
