import { Check, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useContext, useState } from "react";
import { sessions } from "../api/calls";
import type { Answer, Entry, Session } from "../api/types";
import { Active, useCommands } from "../app/commands";
import { keyName, keys, matches } from "../app/keys";
import { useTextDraft } from "../composer/draft";
import { send } from "../composer/outbox";
import { Cut, useWhole } from "../conversation/whole";
import { Button } from "../ui/Button";
import { Failure } from "../ui/Failure";
import { StatusIcon } from "../ui/Status";
import { useTask } from "../ui/useTask";
import { Always } from "./Always";
import { Questions, useAnswers } from "./Questions";
import { headline, Request } from "./Request";
import "./approvals.css";

interface Props {
  session: Session;
  entry: Entry;
  /** The keys for approve and deny act on this card. */
  keyed: boolean;
  /** Names the session, where the card stands outside it. */
  origin?: ReactNode;
}

/** A request that waits for the user. It cannot be allowed until all of it is shown. */
export function Approval({ session, entry: streamed, keyed: first, origin }: Props) {
  const keyed = useContext(Active) && first;
  const whole = useWhole(session.id, streamed, true);
  const { entry } = whole;
  const { kind, questions = [] } = entry;
  const task = useTask();
  const request = `${session.id}.${entry.request_id}`;
  const answers = useAnswers(`answers.${request}`, questions);
  const edit = useOptionalField(`plan.${request}`);
  const why = useOptionalField(`reason.${request}`);
  const { text: plan, set: setPlan } = edit;
  const { text: reason, set: setReason } = why;

  const answer = (body: Answer) =>
    task.run(async () => {
      await sessions.answer(session.id, entry.request_id ?? "", body);
      // An approval has no room for words, so they follow it into the turn.
      const remark = body.decision !== "deny" && reason?.trim();
      if (remark && !(await send(session.id, { content: remark, steer: true }))) return;
      for (const draft of [answers, edit, why]) draft.forget();
    });
  const allow = () =>
    answer({ decision: "allow", plan, answers: kind === "question" ? answers.given : undefined });
  const revised =
    plan?.trim() && plan !== entry.plan && `I have edited the plan. Go on from this version:\n\n${plan}`;
  const deny = () => answer({ decision: "deny", message: [reason, revised].filter(Boolean).join("\n\n") });
  const ready = !entry.truncated && !task.busy && answers.complete && plan?.trim() !== "";
  const [yes, no] =
    kind === "plan"
      ? ["Accept plan", "Keep planning"]
      : kind === "question"
        ? ["Answer", "Skip"]
        : ["Allow", "Deny"];

  useCommands([
    keyed && ready && { label: `${yes}: ${headline(entry)}`, icon: Check, key: keys.approve, run: allow },
    keyed && { label: `${no}: ${headline(entry)}`, icon: X, key: keys.deny, run: deny },
  ]);

  // The card that has the focus takes the keys, whichever shows them.
  const takeKeys = ({ nativeEvent: event }: KeyboardEvent) => {
    const approves = matches(keys.approve, event);
    if (!approves && !matches(keys.deny, event)) return;
    event.preventDefault();
    if (event.repeat) return;
    if (!approves) deny();
    else if (ready) allow();
  };

  return (
    <article className="approval stack card" aria-label={headline(entry)} onKeyDown={takeKeys}>
      <div className="approval-head row wrap">
        <StatusIcon status="waiting" />
        <h3>{headline(entry)}</h3>
        {origin}
        {keyed && (
          <span className="approval-keys muted small wide-only">
            <kbd>{keyName(keys.approve)}</kbd> {yes.toLowerCase()} <kbd>{keyName(keys.deny)}</kbd>{" "}
            {no.toLowerCase()}
          </span>
        )}
      </div>
      {kind === "question" ? (
        <Questions questions={questions} answers={answers} submit={() => ready && allow()} />
      ) : plan === undefined ? (
        <Request entry={entry} root={session.cwd} />
      ) : (
        <textarea
          className="input mono plan-editor"
          aria-label="Plan"
          value={plan}
          onChange={(event) => setPlan(event.target.value)}
          ref={edit.ref}
        />
      )}
      <Cut {...whole} />
      {reason !== undefined && (
        <input
          ref={why.ref}
          className="input"
          aria-label="What should it do instead?"
          placeholder="What should it do instead? Enter sends this and denies."
          value={reason}
          onChange={(event) => setReason(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && deny()}
        />
      )}
      {reason?.trim() && <p className="muted small">The agent gets these words with either answer.</p>}
      <Failure error={task.error} />
      <div className="approval-actions row wrap">
        <Button
          variant="primary"
          disabled={!ready}
          title={keyed ? keyName(keys.approve) : undefined}
          onClick={allow}
        >
          {yes}
        </Button>
        <Always entry={entry} disabled={!ready} answer={answer} />
        {kind === "plan" && plan === undefined && (
          <Button disabled={!ready} onClick={() => setPlan(entry.plan ?? "")}>
            Edit
          </Button>
        )}
        <Button disabled={task.busy} title={keyed ? keyName(keys.deny) : undefined} onClick={deny}>
          {no}
        </Button>
        {kind !== "question" && reason === undefined && (
          <Button variant="quiet" onClick={() => setReason("")}>
            Say why…
          </Button>
        )}
      </div>
    </article>
  );
}

/** A field that has no text, and is hidden, until the user asks for it or has left a draft in it. */
function useOptionalField(name: string) {
  const draft = useTextDraft(name);
  const [asked, setAsked] = useState(false);
  return {
    text: asked || draft.text ? draft.text : undefined,
    set(text: string) {
      setAsked(true);
      draft.setText(text);
    },
    ref: asked ? focus : undefined,
    forget: draft.forget,
  };
}

function focus(field: HTMLElement | null) {
  field?.focus();
}
