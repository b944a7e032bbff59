import { Columns2, FileDiff, FolderTree, FolderX, Rows3 } from "lucide-react";
import { useState } from "react";
import { useFresh, usePulse } from "../api/fresh";
import { review } from "../api/review";
import type { Session } from "../api/types";
import { BranchActions } from "../merge/BranchActions";
import { RemarkBar } from "../pulls/remarks";
import SessionRadar from "../radar/SessionRadar";
import { LineCounts } from "../text/Changes";
import { IconButton } from "../ui/Button";
import { Failure } from "../ui/Failure";
import { plural } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Empty, Loading } from "../ui/Page";
import { Segments } from "../ui/Select";
import { stored } from "../ui/stored";
import { isRemoved, Removed } from "../worktrees/Removed";
import { Unfinished } from "../worktrees/Unfinished";
import { CommentBar } from "./Comments";
import { Files } from "./Files";
import { Scope, useTurn } from "./Scope";
import "./changes.css";

const layouts = [
  { value: "unified", label: "Unified", icon: Rows3 },
  { value: "split", label: "Split", icon: Columns2 },
];

const useLayout = stored("diff", { layout: "unified" });

export default function ChangesTab({ session }: { session: Session }) {
  if (session.project_id) return <Review session={session} />;
  return (
    <Empty icon={FolderX} title="Nothing to compare">
      <p>This session's folder is not in a project.</p>
    </Empty>
  );
}

function Review({ session }: { session: Session }) {
  const { layout } = useLayout();
  const [turn, setTurn] = useTurn(session);
  const [browsing, setBrowsing] = useState(false);
  const {
    data: diff,
    error,
    refresh,
  } = useFresh(
    ["diff", session.id, turn],
    () => review.diff(session.id, { turn }),
    `${session.entry_count} ${session.status} ${usePulse(session.project_id)}`,
  );
  if (isRemoved(error)) return <Removed session={session} />;

  return (
    <>
      <div className="changes-bar">
        <div className="row grow">
          <Scope session={session} turn={turn} setTurn={setTurn} />
          {diff && diff.files.length > 0 && (
            <>
              <span className="muted small figure">{plural(diff.files.length, "file")}</span>
              <LineCounts added={diff.additions} removed={diff.deletions} />
              <span className="grow" />
              <Segments
                label="Layout"
                options={layouts}
                value={layout}
                onChange={(layout) => useLayout.setState({ layout })}
              />
              <IconButton
                className="tree-opener"
                icon={FolderTree}
                label="List the files"
                aria-pressed={browsing}
                onClick={() => setBrowsing(!browsing)}
              />
            </>
          )}
        </div>
        <BranchActions session={session} />
      </div>
      <div className="changes-notices stack tight">
        <Failure error={error} retry={refresh} />
        <Unfinished session={session} />
        <SessionRadar session={session} />
        {diff && diff.omitted.length > 0 && (
          <Notice tone="warn">
            Not compared:{" "}
            {diff.omitted.map(({ path, reason }) => `${path} (${reason.replaceAll("_", " ")})`).join(", ")}
          </Notice>
        )}
      </div>
      {!diff && !error && <Loading>Comparing the files…</Loading>}
      {diff?.files.length === 0 ? (
        <Empty icon={FileDiff} title="No changes">
          <p>
            {diff.base ? `This branch has nothing that ${diff.base} lacks.` : "This turn changed no file."}
          </p>
        </Empty>
      ) : (
        diff && (
          <Files
            key={turn}
            {...{ turn, diff, browsing }}
            session={session.id}
            split={layout === "split"}
            onShown={() => setBrowsing(false)}
          />
        )
      )}
      <RemarkBar session={session.id} />
      <CommentBar session={session} />
    </>
  );
}
