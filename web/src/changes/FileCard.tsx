import { ChevronRight, FoldVertical, MessageSquarePlus, UnfoldVertical } from "lucide-react";
import useSWR from "swr";
import { useForgetting } from "../api/forget";
import { type FileDiff, review } from "../api/review";
import { LineCounts } from "../text/Changes";
import { IconButton } from "../ui/Button";
import { CopyButton } from "../ui/Copy";
import { Failure } from "../ui/Failure";
import { draftsOf } from "./drafts";
import { ALL_LINES } from "./lines";
import { Patch } from "./Patch";

/** How much of a file is shown: its name, its hunks, its hunks however large, or all of its lines. */
export type Extent = "folded" | "hunks" | "large" | "whole";

interface Props {
  session: string;
  turn?: number;
  /** Changes whenever the diff does. */
  version: string;
  file: FileDiff;
  split: boolean;
  extent: Extent;
  setExtent: (extent: Extent) => void;
}

export function FileCard({ session, turn, version, file: listed, split, extent, setExtent }: Props) {
  const { path, old_path, status } = listed;
  const apart = extent === "large" || extent === "whole";
  const key = apart && ["file", session, path, version, extent];
  useForgetting(key);
  const { data, error, isLoading } = useSWR(
    key,
    () => review.diff(session, { turn, path, context: extent === "whole" ? ALL_LINES : undefined }),
    { keepPreviousData: true },
  );
  const file = (apart && data?.files.find((other) => other.path === path)) || listed;
  const open = extent !== "folded";
  const comment = () => {
    if (!open) setExtent("hunks");
    draftsOf(session).add({ path });
  };

  return (
    <article className="file card" aria-label={path}>
      <header className="file-header row">
        <button
          type="button"
          className="row grow"
          aria-expanded={open}
          title={path}
          onClick={() => setExtent(open ? "folded" : "hunks")}
        >
          <ChevronRight className="chevron" />
          <code className="truncate">
            {old_path && <span className="muted">{old_path} → </span>}
            {path}
          </code>
          {status !== "modified" && <span className={`badge ${tones[status]}`}>{status}</span>}
        </button>
        <LineCounts added={listed.additions} removed={listed.deletions} />
        <span className="file-tools">
          {status === "modified" && listed.patch && (
            <IconButton
              icon={extent === "whole" ? FoldVertical : UnfoldVertical}
              label={extent === "whole" ? "Show only the changes" : "Show the whole file"}
              onClick={() => setExtent(extent === "whole" ? "hunks" : "whole")}
            />
          )}
          <span className="wide-only">
            <CopyButton text={path} label="Copy path" />
          </span>
          <IconButton icon={MessageSquarePlus} label="Comment on this file" onClick={comment} />
        </span>
      </header>
      {open && (
        <div className="file-body">
          {apart && <Failure error={error} />}
          {remarks(file).map((remark) => (
            <p key={remark} className="file-remark muted">
              {remark}
            </p>
          ))}
          {file.truncated && apart && (
            <p className="file-remark muted">
              {isLoading ? "Loading…" : "This diff is too large to show here. Open the file in an editor."}
            </p>
          )}
          {file.truncated && !apart && (
            <p className="file-remark muted">
              This diff is large.{" "}
              <button type="button" className="link medium" onClick={() => setExtent("large")}>
                Load it
              </button>
            </p>
          )}
          <Patch
            session={session}
            path={path}
            patch={file.patch}
            split={split && status !== "added" && status !== "deleted"}
          />
        </div>
      )}
    </article>
  );
}

export const tones = { added: "good", deleted: "bad", renamed: "", modified: "warn" };

const modes: Record<string, string> = {
  100644: "a plain file",
  100755: "an executable",
  120000: "a symbolic link",
  160000: "a submodule",
};

/** What a patch does not say. */
function remarks({ binary, patch, truncated, status, old_mode, new_mode }: FileDiff): string[] {
  const said: string[] = [];
  if (old_mode && new_mode && old_mode !== new_mode) {
    said.push(`Changed from ${modes[old_mode] ?? old_mode} to ${modes[new_mode] ?? new_mode}.`);
  }
  if (binary) said.push("A binary file, which is not shown.");
  if (said.length === 0 && !patch && !truncated) {
    said.push(status === "renamed" ? "Renamed, with the same contents." : "An empty file.");
  }
  return said;
}
