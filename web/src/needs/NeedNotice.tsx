import { hasFailed, type Need } from "../api/needs";
import { Notice } from "../ui/Notice";
import { NeedActions } from "./NeedActions";

// A budget has a notice of its own, and a message needs no button here.
const stands: Partial<Record<string, string>> = {
  review: "waits for your review",
  retry: "has failed",
  landing: "did not land",
  trust: "is not checked until you trust the project's commands",
};

export default function NeedNotice({ of }: { of: Need }) {
  const text = stands[of.need ?? ""];
  return (
    text && (
      <Notice tone={hasFailed(of) ? "bad" : "warn"} actions={<NeedActions of={{ ...of, session_id: "" }} />}>
        Task {of.task_id} {text}.
      </Notice>
    )
  );
}
