import { CircleAlert, Clock, CloudOff, Pencil, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { messages } from "../api/calls";
import { usePane } from "../session/pane";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import { attempt } from "../ui/toast";
import { useSettled } from "../ui/useSettled";
import { discard, resend, useOutbox } from "./outbox";

/** A message that arrives sooner than this is never shown as waiting. */
const SLOW_MS = 1000;

/** The messages that the agent does not have yet: those with the daemon, then those still in this browser. */
export function Queue() {
  const { session, messages: held } = usePane().doc;
  const queued = Object.values(held).sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  const outgoing = useOutbox().filter((message) => message.session === session.id);
  const slow = useSettled(outgoing.map(({ id }) => id).join(), SLOW_MS);
  const unsent = outgoing.filter(({ id, stalled, refusal }) => stalled || refusal || slow.includes(id));

  return (
    <>
      {queued.map(({ id, content, image_count, error, state }) => (
        <Waiting
          key={id}
          icon={<Clock />}
          note="queued"
          content={content}
          images={image_count}
          failure={state === "failed" ? error || "It could not be sent." : undefined}
          save={(content) => messages.edit(session.id, id, content)}
          withdraw={() => messages.withdraw(session.id, id)}
        />
      ))}
      {unsent.map((message) => (
        <Waiting
          key={message.id}
          icon={<CloudOff />}
          note="waits for agentd"
          content={message.prompt.content ?? ""}
          images={message.prompt.images?.length}
          failure={message.refusal}
          save={(content) => resend(message, content)}
          withdraw={() => discard(message.id)}
        />
      ))}
    </>
  );
}

interface Props {
  icon: ReactNode;
  note: string;
  content: string;
  images?: number;
  failure?: string;
  /** Changes the text, and queues the message again if it had failed. */
  save: (content: string) => Promise<unknown>;
  withdraw: () => Promise<unknown>;
}

function Waiting({ icon, note, content, images, failure, save, withdraw }: Props) {
  const edit = () =>
    openDialog(
      <FormDialog
        title="Edit message"
        action={failure ? "Send" : "Save"}
        submit={(field) => save(field("content"))}
      >
        <textarea className="input" name="content" aria-label="Text" rows={6} defaultValue={content} />
      </FormDialog>,
    );
  return (
    <article className="dock-item" aria-label="Waiting message">
      {failure ? <CircleAlert className="bad" /> : icon}
      <div className="grow">
        <p className="truncate">
          {content.slice(0, 300)} {images ? <span className="badge">{plural(images, "image")}</span> : null}
        </p>
        {failure && <p className="bad small plain-text">{failure}</p>}
      </div>
      {failure ? (
        <IconButton icon={RotateCw} label="Send again" onClick={() => attempt(save(content))} />
      ) : (
        <span className="muted small">{note}</span>
      )}
      <IconButton icon={Pencil} label="Edit" onClick={edit} />
      <IconButton icon={X} label="Withdraw" onClick={() => attempt(withdraw())} />
    </article>
  );
}
