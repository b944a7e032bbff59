// Conversations on their way out of the dashboard, and back in.
import { navigate } from "wouter/use-browser-location";
import { type Format, history } from "../api/history";
import type { Session } from "../api/types";
import { sessionPath } from "../session/sessions";
import { CodeBlock } from "../text/Code";
import { Dialog } from "../ui/Dialog";
import { Radios } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { attempt } from "../ui/toast";

const formats = [
  { value: "markdown", label: "Markdown", hint: "To read or to share" },
  { value: "jsonl", label: "JSON Lines", hint: "Everything, uncut; History can import it again" },
];

export function Export({ session }: { session: Session }) {
  async function download(format: Format) {
    const href = URL.createObjectURL(await history.export(session.id, format));
    const name =
      session.title
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-")
        .toLowerCase()
        .slice(0, 60) ?? session.id;
    Object.assign(document.createElement("a"), {
      href,
      download: `${name}.${format === "jsonl" ? "jsonl" : "md"}`,
    }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href); // nothing tells when the browser has taken it
  }
  return (
    <FormDialog
      title="Export this conversation"
      action="Download"
      submit={(field) => download(field("format") as Format)}
    >
      <Radios label="Format" name="format" options={formats} />
    </FormDialog>
  );
}

export function importSession(file: File) {
  attempt(history.import(file).then(({ id }) => navigate(sessionPath(id))));
}

export function Takeover({ session }: { session: Session }) {
  return (
    <Dialog title="Continue in a terminal">
      <div className="stack">
        <p>
          Run this on the machine where agentd runs. It stops the agent here, and opens the conversation in{" "}
          {session.agent} itself. What you say there shows up in this session.
        </p>
        <CodeBlock code={`agentd takeover ${session.id}`} />
      </div>
    </Dialog>
  );
}
