import { ScanEye } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useOverview } from "../api/live";
import { review } from "../api/review";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { sessionPath } from "./sessions";

/** Above the composer of a reviewer that has finished. An author is only ever given its newest reviewer's findings. */
export default function Findings({ session }: { session: Session }) {
  const { review_of: author, status, last_outcome, created_at } = session;
  const superseded = useOverview(
    ({ sessions }) =>
      Boolean(author) &&
      Object.values(sessions).some(
        (other) => other.review_of === author && Date.parse(other.created_at) > Date.parse(created_at),
      ),
  );
  if (!author || superseded || last_outcome !== "success" || (status !== "idle" && status !== "dormant"))
    return null;

  const send = () => review.fix(author, { problem: "review" }).then(() => navigate(sessionPath(author)));
  return (
    <div className="dock-item row findings">
      <ScanEye />
      <p className="grow">The review is finished.</p>
      <Button variant="primary" onClick={send}>
        Send the findings to the author
      </Button>
    </div>
  );
}
