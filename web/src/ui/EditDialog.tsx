import { useState } from "react";
import { ApiError } from "../api/client";
import { Button } from "./Button";
import { FormDialog, type FormProps, type OpenForm } from "./FormDialog";
import { changes, type Fields, readFields, writeFields } from "./form";
import { Notice } from "./Notice";

interface Props<T> extends Pick<FormProps, "title" | "children"> {
  item: T;
  /** An item as the form's fields hold it. A lone check box cannot clash, and may be left out. */
  fields: (item: T) => Fields;
  /** Gets only the fields that the user changed, and the version to expect. */
  save: (edits: Fields, version: number) => Promise<unknown>;
}

/** Fields that the user and somebody else have both changed. */
class Clash extends Error {
  constructor(
    readonly form: OpenForm,
    readonly theirs: Fields,
    readonly yours: Fields,
  ) {
    super("Somebody else has changed this meanwhile. Open it again to see both sides.");
  }
}

/** Edits what others may edit too. Their changes to other fields stay; where both changed one, the user merges them. */
export function EditDialog<T extends { version: number }>({ item, fields, save, ...form }: Props<T>) {
  const submit: FormProps["submit"] = async (_field, _signal, open) => {
    const edits = changes(open.base, readFields(open.element));
    for (let current = item; Object.keys(edits).length > 0; ) {
      const theirs = clashes(open.base, edits, fields(current));
      if (Object.keys(theirs).length > 0) throw new Clash(open, theirs, edits);
      try {
        return await save(edits, current.version);
      } catch (error) {
        const newer = error instanceof ApiError && (error.data as { current?: T } | undefined)?.current;
        if (!newer || newer.version === current.version) throw error;
        current = newer;
      }
    }
  };
  const explain: FormProps["explain"] = (error, clear) =>
    error instanceof Clash ? <Sides clash={error} settled={clear} /> : null;
  return <FormDialog wide action="Save" submit={submit} explain={explain} {...form} />;
}

/** Their text of each field that both have changed, and differently. */
function clashes(base: Fields, yours: Fields, current: Fields): Fields {
  const theirs = Object.entries(current).map(([name, text]) => [name, text.replace(/\r\n?/g, "\n")] as const);
  return Object.fromEntries(
    theirs.filter(([name, text]) => name in yours && text !== (base[name] ?? "") && text !== yours[name]),
  );
}

function Sides({ clash: { form, theirs, yours }, settled }: { clash: Clash; settled: () => void }) {
  const [left, setLeft] = useState(Object.entries(theirs));
  return left.map(([name, their]) => {
    const control = form.element.querySelector<HTMLInputElement>(`[name=${name}]`);
    const label = (control?.closest("fieldset")?.querySelector("legend") ?? control?.labels?.[0])
      ?.textContent;
    const settle = (merge: (now: string) => string) => () => {
      writeFields(form.element, { [name]: merge(readFields(form.element)[name] ?? "") });
      form.base[name] = their;
      form.keep();
      control?.focus();
      setLeft(left.filter(([other]) => other !== name));
      if (left.length === 1) settled();
    };
    return (
      <section key={name} className="stack tight" aria-label={`Both changed: ${label}`}>
        <Notice tone="warn">
          Somebody else has changed <strong>{label}</strong> meanwhile. Choose what goes into the field, then
          save.
        </Notice>
        <div className="sides tiles">
          <Side whose="Theirs" text={their} other={yours[name] ?? ""} />
          <Side whose="Yours" text={yours[name] ?? ""} other={their} />
        </div>
        <div className="row wrap">
          <Button onClick={settle(() => their)}>Take theirs</Button>
          <Button onClick={settle((now) => now)}>Keep yours</Button>
          {(control?.type === "textarea" || control?.type === "checkbox") && (
            <Button onClick={settle((now) => both(their, now))}>Keep both</Button>
          )}
        </div>
      </section>
    );
  });
}

/** Their lines, then those of yours that they lack. */
function both(theirs: string, yours: string): string {
  const known = new Set(theirs.split("\n"));
  return [theirs, ...yours.split("\n").filter((line) => !known.has(line))].join("\n");
}

function Side({ whose, text, other }: { whose: string; text: string; other: string }) {
  const shared = new Set(other.split("\n"));
  return (
    <div className="card">
      <h3 className="muted small">{whose}</h3>
      {text === "" && <p className="muted">Nothing</p>}
      {text.split("\n").map((line, i) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the lines never move
        <p key={i} className={shared.has(line) ? "plain-text" : "plain-text differs"}>
          {line}
        </p>
      ))}
    </div>
  );
}
