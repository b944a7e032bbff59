import { navigate } from "wouter/use-browser-location";
import { review } from "../api/review";
import type { Session } from "../api/types";
import { AgentRadios } from "../session/AgentRadios";
import { sessionPath } from "../session/sessions";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

/** Opens the reviewer's session, with the work beside it if there is room. */
export async function askReviewer(session: Session, agent?: string, instructions?: string) {
  const reviewer = await review.askReviewer(session.id, { agent, instructions });
  navigate(`${sessionPath(reviewer.id)}?beside=${session.id}`);
}

export function AskReviewer({ session }: { session: Session }) {
  return (
    <FormDialog
      title="Ask a second agent to review"
      action="Start the review"
      submit={(field) => askReviewer(session, field("agent"), field("instructions"))}
    >
      <p>It gets the branch's diff in a session of its own, and can change nothing.</p>
      <AgentRadios initial="" none="Any other" />
      <TextField label="What to look at most (optional)" name="instructions" />
    </FormDialog>
  );
}
