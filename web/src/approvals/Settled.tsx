import { ClipboardList, MessageCircleQuestion, ShieldCheck, ShieldX } from "lucide-react";
import type { Entry, Session } from "../api/types";
import { type Fold, Step } from "../conversation/Step";
import { relative } from "../ui/format";
import { Request } from "./Request";

export const decisions: Record<NonNullable<Entry["decision"]>, string> = {
  allow: "Allowed",
  allow_session: "Allowed for the session",
  allow_project: "Allowed for the project",
  deny: "Denied",
  withdrawn: "Withdrawn",
};

/** A request after its answer: one line, which opens to show what was asked. */
export function Settled({ session, entry, ...fold }: Fold & { session: Session; entry: Entry }) {
  const { kind, decision = "withdrawn", questions = [], answers, message } = entry;
  const allowed = decision.startsWith("allow");
  const reason = message && <p className="plain-text">You said: {message}</p>;

  if (kind === "question") {
    const answerTo = ({ id, secret }: (typeof questions)[number]) =>
      secret ? "••••" : (answers?.[id]?.join(", ") ?? "");
    const subject = questions.map((question) => `${question.question} ${answerTo(question)}`).join(" · ");
    return (
      <Step
        icon={MessageCircleQuestion}
        verb={allowed ? "Answered" : "Not answered"}
        subject={subject}
        {...fold}
      >
        <div className="step-text stack">
          {questions.map((question) => (
            <p key={question.id} className="plain-text">
              {question.question} <strong>{answerTo(question)}</strong>
            </p>
          ))}
          {reason}
        </div>
      </Step>
    );
  }

  const line =
    kind === "plan"
      ? {
          icon: ClipboardList,
          verb: allowed ? "Plan accepted" : "Plan not accepted",
          subject: entry.plan?.replace(/^\W+/, "").split("\n")[0],
        }
      : {
          icon: allowed ? ShieldCheck : ShieldX,
          verb: decisions[decision],
          subject:
            entry.command ??
            entry.changes?.map(({ path }) => relative(path, session.cwd)).join(", ") ??
            entry.tool,
          code: true,
        };
  return (
    <Step {...line} {...fold}>
      <div className="step-text stack">
        <Request entry={entry} root={session.cwd} />
        {reason}
      </div>
    </Step>
  );
}
