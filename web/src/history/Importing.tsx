import { Link } from "wouter";
import { usePulse } from "../api/fresh";
import { useOverview } from "../api/live";
import { bytes, plural } from "../ui/format";
import { Meter } from "../ui/Meter";
import "./history.css";

const useImport = () => useOverview((overview) => overview.imports?.mirror);

/** A signal that changes when there may be more history: after a turn, and as an import goes on. */
export function useHistoryPulse(): string {
  return `${usePulse()} ${useImport()?.files_done}`;
}

/** The foot of the sidebar, while transcripts are read in bulk. */
export function Importing() {
  const progress = useImport();
  if (!progress) return null;
  const { first, files_done, files_total, bytes_done, bytes_total } = progress;
  const label = first ? "Importing terminal history" : "Catching up on terminal history";
  return (
    <Link
      href="/history"
      className="importing stack card small"
      title="Conversations from Claude Code and Codex, newest first. Their files are only read."
    >
      <strong className="medium">{label}</strong>
      <Meter label={label} percent={(100 * bytes_done) / Math.max(bytes_total, 1)} />
      <span className="muted figure">
        {files_total === 0
          ? "Looking for transcripts…"
          : `${files_done.toLocaleString("en")} of ${plural(files_total, "file")} · ${bytes(bytes_total)}`}
      </span>
    </Link>
  );
}
