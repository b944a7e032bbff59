import { ExternalLink, RefreshCw, Send } from "lucide-react";
import { pulls, usePull } from "../api/pulls";
import { Reason } from "../needs/Reason";
import { Button } from "../ui/Button";
import { Dialog, openDialog } from "../ui/Dialog";
import { withoutAdvice } from "../ui/Explained";
import { plural } from "../ui/format";
import { Notice } from "../ui/Notice";
import { messageOf } from "../ui/toast";
import { factsOf } from "./PullBadge";
import { SendRemarks } from "./remarks";

interface Props {
  session: string;
  project: string;
  branch: string;
}

/** All that is known of a pull request, and what its agent does about it. */
export function PullDialog({ session, project, branch }: Props) {
  const pull = usePull(project, branch);
  if (!pull) return <Dialog title="Pull request">It has been forgotten.</Dialog>;
  const { number, title, url, base, failures, fixing, follow, held, reason, fault, unsent } = pull;
  const following = (on: boolean, label: string) => (
    <Button onClick={() => pulls.follow(session, on)}>{label}</Button>
  );
  return (
    <Dialog title={`Pull request #${number}`}>
      <div className="stack">
        <div>
          <h3 className="plain-text">{title}</h3>
          <p className="muted">{`${branch} into ${base}: ${factsOf(pull).join(", ")}`}</p>
        </div>
        {fault && <Notice tone="warn">{messageOf(fault)}</Notice>}
        {failures && (
          <ul className="pull-failures" aria-label="Failed checks">
            {failures.map((check) => (
              <li key={check.name + check.url} className="plain-text">
                <a href={check.url} target="_blank" rel="noreferrer">
                  {check.name}
                </a>{" "}
                failed
              </li>
            ))}
          </ul>
        )}
        {fixing && <Reason text={held ?? `its agent is at work, since ${reason}`} />}
        {!fixing && reason && (
          <Notice tone="warn" actions={following(true, "Try again")}>
            {messageOf(withoutAdvice(reason))}
          </Notice>
        )}
        {pull.state === "open" && (
          <div className="row">
            <p className="grow muted">
              {follow ? "Its agent gets" : "Its agent can be given"} each failed check and conflict. Its fixes
              are checked and pushed.
            </p>
            {following(!follow, follow ? "Stop following" : "Follow it")}
          </div>
        )}
        <div className="dialog-actions row wrap">
          <Button icon={RefreshCw} onClick={() => pulls.get(session, true)}>
            Refresh
          </Button>
          {pull.state === "open" && unsent > 0 && (
            <Button icon={Send} onClick={() => openDialog(<SendRemarks session={session} />)}>
              {plural(unsent, "new comment")}…
            </Button>
          )}
          <a className="button primary" href={url} target="_blank" rel="noreferrer">
            <ExternalLink />
            View it
          </a>
        </div>
      </div>
    </Dialog>
  );
}
