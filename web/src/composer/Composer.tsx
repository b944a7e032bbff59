import { ArrowUp, CornerDownRight, MessageSquare, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import useSWR, { mutate } from "swr";
import { sessions } from "../api/calls";
import { useAgent } from "../api/queries";
import type { Session } from "../api/types";
import { useCommands } from "../app/commands";
import { keyName, keys, MOD } from "../app/keys";
import { changeSettings, Pickers } from "../session/Pickers";
import { inTurn } from "../session/sessions";
import { Button, IconButton } from "../ui/Button";
import { type Suggestion, useSuggestions } from "../ui/useSuggestions";
import { useDraft } from "./draft";
import { complete, type Mention, mentionAt } from "./mention";
import { send } from "./outbox";
import { PromptBox } from "./PromptBox";

/** On a touch screen Enter makes a new line, since there is no Shift to hold. */
const touch = matchMedia("(pointer: coarse)");

export function Composer({ session }: { session: Session }) {
  const draft = useDraft(session.id);
  const agent = useAgent(session.agent);
  const input = useRef<HTMLTextAreaElement>(null);
  useCommands([
    { label: keys.reply.label, icon: MessageSquare, key: keys.reply, run: () => input.current?.focus() },
  ]);

  const [caret, setCaret] = useState(0);
  const mention = mentionAt(draft.text, caret);
  const { list, field } = useSuggestions({
    label: mention?.sign === "/" ? "Commands" : "Files",
    query: mention ? mention.sign + mention.query : "",
    suggestions: useCompletions(session, mention),
    inline: true,
    // "@me" may be meant as it is written, so Enter takes a file only once the user has gone to it.
    presume: ({ value }) => mention?.sign === "/" && value.startsWith(mention.query),
    pick(value) {
      if (!mention) return;
      const done = complete(draft.text, mention, value);
      flushSync(() => {
        draft.setText(done.text);
        setCaret(done.caret);
      });
      input.current?.setSelectionRange(done.caret, done.caret);
    },
  });

  const busy = inTurn(session);
  const canSteer = busy && agent?.capabilities.steer === true;
  const empty = draft.text.trim() === "" && draft.images.length === 0;

  async function submit(steer: boolean) {
    if (empty) return;
    const { text, images } = draft;
    draft.clear();
    if (await send(session.id, { content: text, images, steer })) return;
    draft.setText(text);
    draft.setImages(images);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    field.onKeyDown(event);
    if (event.defaultPrevented || event.nativeEvent.isComposing) return;
    const mod = event.metaKey || event.ctrlKey;
    if (event.key === "Escape") event.currentTarget.blur();
    if (event.key === "Enter" && !event.shiftKey && (mod || !touch.matches)) {
      event.preventDefault();
      submit(mod && canSteer);
    }
  }

  const trackCaret = () => setCaret(input.current?.selectionStart ?? 0);
  return (
    <PromptBox
      draft={draft}
      takesImages={agent?.capabilities.images ?? true}
      popup={list}
      field={{
        ...field,
        ref: input,
        "aria-label": "Message",
        placeholder: busy
          ? "Queue a message for after this turn"
          : `Message ${session.agent}: @ for files, / for commands`,
        onKeyDown,
        onChange: trackCaret,
        onSelect: trackCaret,
      }}
      settings={
        <Pickers settings={session} activeModel={session.active_model} change={changeSettings(session)} />
      }
      actions={
        <>
          {canSteer && !empty && (
            <Button
              icon={CornerDownRight}
              aria-label="Steer"
              title={`Send into the running turn (${MOD} Enter)`}
              onClick={() => submit(true)}
            >
              <span className="wide-only">Steer</span>
            </Button>
          )}
          {busy && empty ? (
            <IconButton
              key="interrupt" // so that it does not inherit the focus from Send
              icon={Square}
              variant="plain"
              className="interrupt"
              label="Interrupt"
              title={`Interrupt (${keyName(keys.interrupt)})`}
              onClick={() => sessions.interrupt(session.id)}
            />
          ) : (
            <IconButton
              icon={ArrowUp}
              variant="primary"
              label={busy ? "Queue" : "Send"}
              disabled={empty}
              onClick={() => submit(false)}
            />
          )}
        </>
      }
    />
  );
}

function useCompletions(session: Session, mention: Mention | undefined): Suggestion[] {
  const commands = useAgent(session.agent)?.commands ?? [];
  const files = useSWR(
    mention?.sign === "@" ? (["files", session.id, mention.query] as const) : null,
    ([, id, query]) => sessions.files(id, query),
    { keepPreviousData: true },
  );

  // An agent lists its commands and models only once it runs.
  const { active_model } = session;
  const slash = mention?.sign === "/";
  useEffect(() => {
    if (slash || active_model) mutate("agents");
  }, [slash, active_model]);

  if (!mention) return [];
  if (!slash) return files.data?.map((path) => ({ value: path })) ?? [];
  const query = mention.query.toLowerCase();
  return commands
    .filter(({ name }) => name.toLowerCase().includes(query))
    .sort((a, b) => Number(b.name.startsWith(query)) - Number(a.name.startsWith(query)))
    .map(({ name, description }) => ({ value: name, hint: description }));
}
