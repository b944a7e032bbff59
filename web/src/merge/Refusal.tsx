import type { ReactNode } from "react";
import { ApiError } from "../api/client";
import { type CommandRun, review } from "../api/review";
import type { Body, Session } from "../api/types";
import { TrustButton } from "../projects/Trust";
import { Output } from "../text/Output";
import { Button } from "../ui/Button";
import { closeDialogs } from "../ui/Dialog";
import { withoutAdvice } from "../ui/Explained";
import { Notice } from "../ui/Notice";
import { messageOf, toast } from "../ui/toast";

type Problem = Body<"/sessions/{id}/fix", "post">;

/** Describes a problem to a session's agent. */
export async function tellAgent(session: string, problem: Problem) {
  await review.fix(session, problem);
  toast("The agent has been told");
}

/** For a FormDialog: the refusals that have a next step. */
export function refusalsOf(session: Session) {
  const handOver = (problem: Problem) => (
    <Button onClick={() => tellAgent(session.id, problem).then(closeDialogs)}>
      Hand it to {session.agent}
    </Button>
  );
  return (error: unknown, clear: () => void): ReactNode => {
    if (!(error instanceof ApiError)) return null;
    const left = error.message.split("\n").at(-1); // the daemon ends with what the refusal left behind
    switch (error.code) {
      case "merge_conflict": {
        const { branches, paths, markers, replay } = error.data as {
          branches: [string, string];
          paths: string[];
          markers?: boolean;
          replay?: boolean;
        };
        if (replay) return null; // nothing for an agent to resolve
        return (
          <>
            <Notice tone="bad" actions={handOver({ problem: "conflict", with: branches[1] })}>
              {branches[0]} {markers ? "still has conflict markers" : `conflicts with ${branches[1]}`}. {left}
            </Notice>
            <Evidence text={paths.join("\n")} />
          </>
        );
      }
      case "check_failed":
        return (
          <>
            <Notice tone="bad" actions={handOver({ problem: "check" })}>
              The check did not pass. {left}
            </Notice>
            <Evidence text={(error.data as CommandRun).output} />
          </>
        );
      case "untrusted":
        return (
          <Notice tone="warn" actions={<TrustButton project={session.project_id} done={clear} />}>
            {withoutAdvice(messageOf(error))}
          </Notice>
        );
      default:
        return null;
    }
  };
}

function Evidence({ text }: { text?: string }) {
  return text && <Output boxed text={text} preview={12} />;
}
