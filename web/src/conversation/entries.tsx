// The entries that are not tool calls or requests.

import { Info, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { messages } from "../api/calls";
import { useOverview } from "../api/live";
import type { Entry, Image, Schemas, Session } from "../api/types";
import { imageAddress } from "../composer/images";
import { send, useOutbox } from "../composer/outbox";
import { AllowHost } from "../places/AllowHost";
import { TrustDialog } from "../projects/Trust";
import { AgentPicker, changeSettings } from "../session/Pickers";
import { usePane } from "../session/pane";
import { inTurn } from "../session/sessions";
import { Button } from "../ui/Button";
import { Dialog, openDialog } from "../ui/Dialog";
import { Explained, withoutAdvice } from "../ui/Explained";
import { compact, cost, duration, totalTokens } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Remedy } from "../ui/remedy";
import { Cut, useWhole } from "./whole";

/** A prompt that is over twice as long as this, such as a pasted log, is folded to it. */
const PROMPT_START = /^(?:[^\n]{0,120}\n?){0,12}/u;

export function UserEntry({
  session,
  entry: streamed,
  linked,
}: {
  session: Session;
  entry: Entry;
  linked: boolean;
}) {
  const [unfolded, setUnfolded] = useState(linked);
  const hasImages = Boolean(streamed.images?.length);
  const whole = useWhole(session.id, streamed, hasImages); // streams leave large images out
  const { content = "", images = [] } = whole.entry;
  const start = content.match(PROMPT_START)?.[0] ?? content;
  const folded = !unfolded && content.length > 2 * start.length;
  return (
    <div className="prompt stack">
      {content && <p className="plain-text">{folded ? `${start.trimEnd()}…` : content}</p>}
      {folded && (
        <button type="button" className="link small" onClick={() => setUnfolded(true)}>
          Show all
        </button>
      )}
      {images.length > 0 && (
        <div className="row wrap">
          {images.map((image, i) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: an entry's images never move
            <Thumbnail key={i} image={image} label={`Image ${i + 1}`} />
          ))}
        </div>
      )}
      {!folded && (!hasImages || whole.error) && <Cut {...whole} />}
    </div>
  );
}

function Thumbnail({ image, label }: { image: Image; label: string }) {
  const picture = image.data && <img src={imageAddress(image)} alt={label} />;
  const enlarge = () =>
    openDialog(
      <Dialog title={label} className="lightbox">
        {picture}
      </Dialog>,
    );
  return (
    <button
      type="button"
      className="thumbnail"
      aria-label={`Enlarge ${label.toLowerCase()}`}
      onClick={enlarge}
    >
      {picture}
    </button>
  );
}

const WARNINGS = [
  "retry",
  "untrusted",
  "damaged",
  "budget_warning",
  "budget_spent",
  "budget_unenforced",
  "host_refused",
];

export function SystemEntry({ session, entry }: { session: Session; entry: Entry }) {
  const project = useOverview((overview) => overview.projects[session.project_id]);
  const warns = WARNINGS.includes(entry.code ?? "");
  const text = entry.content ?? entry.chunks?.join("") ?? "";
  const untrusted = entry.code === "untrusted" && project;
  return (
    <div className="remark muted">
      {warns ? <TriangleAlert className="warn" /> : <Info />}
      <p className="plain-text grow">
        <Explained text={untrusted ? withoutAdvice(text) : text} />{" "}
        {entry.code === "host_refused" && entry.host && <AllowHost place={session.place} host={entry.host} />}
        {untrusted && !project.trusted && (
          <button
            type="button"
            className="link"
            onClick={() => openDialog(<TrustDialog project={project} />)}
          >
            Trust this project…
          </button>
        )}
      </p>
    </div>
  );
}

/** A failed set-up is not among these: its buttons are above the composer. */
const REMEDIES: Record<string, Schemas["Remedy"]["action"]> = {
  folder_missing: "choose_folder",
  untrusted: "trust",
};

export function ErrorEntry({ session, entry, latest }: { session: Session; entry: Entry; latest: boolean }) {
  const { code = "", content = "", undone } = entry;
  const offer = latest && !inTurn(session) && !undone;
  const action = REMEDIES[code];
  const remedy = action && (
    <Remedy remedy={{ action, session_id: session.id, project_id: session.project_id }} />
  );
  return (
    <Notice tone="bad" past actions={offer && <NextSteps>{remedy}</NextSteps>}>
      {action || code === "setup_failed" ? withoutAdvice(content) : content}
    </Notice>
  );
}

function NextSteps({ children }: { children: ReactNode }) {
  const { session, messages: held } = usePane().doc;
  const failed = Object.values(held).find(({ state }) => state === "failed");
  const sending = useOutbox().some((message) => message.session === session.id && !message.refusal);
  const asked = sending || Object.values(held).some(({ state }) => state !== "failed");
  const tryAgain = () =>
    failed
      ? messages.change(session.id, failed.id, { content: failed.content })
      : send(session.id, { content: "Continue where you left off." });
  return (
    <span className="row wrap">
      {children}
      <AgentPicker
        settings={session}
        change={changeSettings(session)}
        trigger={<Button>Change agent</Button>}
      />
      <Button disabled={asked && !failed} onClick={tryAgain}>
        Try again
      </Button>
    </span>
  );
}

const outcomes = { success: "Done", error: "Failed", interrupted: "Interrupted" };

export function TurnEnd({ entry: { outcome = "success", duration_ms, usage } }: { entry: Entry }) {
  const spent = usage && totalTokens(usage) > 0 ? usage : undefined;
  const input = spent ? totalTokens(spent) - spent.output_tokens : 0;
  const facts = [
    duration_ms && duration(Math.max(duration_ms, 100)),
    spent && `${compact(input)} in, ${compact(spent.output_tokens)} out`,
    spent && cost(spent.cost_usd),
  ].filter(Boolean);
  const detail =
    spent &&
    `Tokens: ${spent.input_tokens} in, ${spent.cache_read_tokens} read from the cache, ${spent.cache_write_tokens} written to it, ${spent.output_tokens} out`;
  return (
    <p className="turn-end row muted small" title={detail}>
      <span className={outcome === "error" ? "medium bad" : "medium"}>{outcomes[outcome]}</span>
      <span className="figure">{facts.join(" · ")}</span>
    </p>
  );
}
