import type { Pull } from "../api/pulls";
import { plural } from "../ui/format";
import "./pulls.css";

/** Where a pull request stands, the most urgent first. */
export function factsOf(pull: Pull): string[] {
  if (pull.state !== "open") return [pull.state];
  return [
    pull.fixing && "being fixed",
    pull.mergeable === "conflict" && `conflicts with ${pull.base}`,
    pull.checks === "failed" && "checks failed",
    pull.review === "changes_requested" && "changes requested",
    pull.unsent > 0 && plural(pull.unsent, "new comment"),
    pull.checks === "pending" && "checks pending",
    pull.review === "approved" && "approved",
    pull.checks === "passed" && "checks passed",
    pull.draft ? "draft" : "open",
  ].filter((fact) => typeof fact === "string");
}

export function toneOf({ state, fixing, mergeable, checks, review, unsent }: Pull): string {
  if (state !== "open" || fixing) return state === "merged" ? "good" : "";
  if (mergeable === "conflict" || checks === "failed") return "bad";
  if (review === "changes_requested" || unsent > 0) return "warn";
  return checks === "passed" ? "good" : "";
}

/** A link to a pull request, with what matters most about it. */
export function PullBadge({ pull }: { pull: Pull }) {
  const facts = factsOf(pull);
  return (
    <a
      className={`badge pull-badge truncate ${toneOf(pull)}`}
      href={pull.url}
      title={facts.join(", ")}
      target="_blank"
      rel="noreferrer"
    >
      #{pull.number} {facts[0]}
    </a>
  );
}
