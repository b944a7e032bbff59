import { CircleAlert, Clock, CloudOff, Pause, Pencil, Play, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { messages } from "../api/calls";
import { usePane } from "../session/pane";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Explained, withoutAdvice } from "../ui/Explained";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import { attempt } from "../ui/toast";
import { useSettled } from "../ui/useSettled";
import { hold, type Outgoing, release, resend, useOutbox, withdraw } from "./outbox";

/** A message that arrives sooner than this is never shown as waiting. */
const SLOW_MS = 1000;

/** What can be done with a message that is kept from the agent. */
interface Held {
  id: string;
  /** Changes the text and lets it go, also if it had failed. */
  save: (content: string) => Promise<unknown>;
  release: () => Promise<unknown>;
}

const inDaemon = (session: string, id: string): Held => ({
  id,
  save: (content) => messages.change(session, id, { content }),
  release: () => messages.change(session, id, { held: false }),
});

const inBrowser = (message: Outgoing): Held => ({
  id: message.id,
  save: (content) => resend(message, content),
  release: () => release(message),
});

/** The messages that the agent does not have yet: those with the daemon, then those still in this browser. */
export function Queue() {
  const { session, messages: stored } = usePane().doc;
  const queued = Object.values(stored).sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  const outgoing = useOutbox().filter((message) => message.session === session.id && !stored[message.id]);
  const slow = useSettled(outgoing.map(({ id }) => id).join(), SLOW_MS);
  const unsent = outgoing.filter(
    ({ id, stalled, held, refusal }) => stalled || held || refusal || slow.includes(id),
  );

  return (
    <>
      {queued.map(({ id, content, image_count, error, state, held }) => (
        <Waiting
          key={id}
          {...inDaemon(session.id, id)}
          icon={<Clock />}
          note="queued"
          content={content}
          images={image_count}
          held={held}
          failure={state === "failed" ? error || "It could not be sent." : undefined}
          hold={() => messages.change(session.id, id, { held: true }).then(() => inDaemon(session.id, id))}
          withdraw={() => messages.withdraw(session.id, id)}
        />
      ))}
      {unsent.map((message) => (
        <Waiting
          key={message.id}
          {...inBrowser(message)}
          icon={<CloudOff />}
          note="waits for agentd"
          content={message.prompt.content ?? ""}
          images={message.prompt.images?.length}
          held={message.held}
          failure={message.refusal}
          hold={() => hold(message).then(inBrowser)}
          withdraw={() => withdraw(message)}
        />
      ))}
    </>
  );
}

interface Props extends Held {
  icon: ReactNode;
  note: string;
  content: string;
  images?: number;
  held?: boolean;
  failure?: string;
  hold: () => Promise<Held>;
  withdraw: () => Promise<unknown>;
}

function Waiting({ icon, note, content, images, held, failure, save, release, hold, withdraw }: Props) {
  const edit = (message: Held) =>
    openDialog(
      <FormDialog
        title="Edit message"
        subject={message.id}
        action={failure ? "Send" : "Save"}
        submit={(field) => message.save(field("content"))}
        onCancel={() => attempt(message.release())}
      >
        <textarea className="input" name="content" aria-label="Text" rows={6} defaultValue={content} />
        {!failure && <p className="muted small">It is not sent until you save or cancel.</p>}
      </FormDialog>,
    );
  return (
    <article className="dock-item row" aria-label="Waiting message">
      {failure ? <CircleAlert className="bad" /> : held ? <Pause /> : icon}
      <div className="grow">
        <p className="truncate">
          {content.slice(0, 300)} {images ? <span className="badge">{plural(images, "image")}</span> : null}
        </p>
        {failure && (
          <p className="bad small plain-text">
            <Explained text={withoutAdvice(failure)} />
          </p>
        )}
      </div>
      {failure ? (
        <IconButton icon={RotateCw} label="Send again" onClick={() => save(content)} />
      ) : (
        <span className={held ? "warn small" : "muted small"}>{held ? "held for editing" : note}</span>
      )}
      {held && !failure && <IconButton icon={Play} label="Send it as it is" onClick={release} />}
      <IconButton icon={Pencil} label="Edit" onClick={() => hold().then(edit)} />
      <IconButton icon={X} label="Withdraw" onClick={withdraw} />
    </article>
  );
}
