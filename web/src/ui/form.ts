// A form's named fields as text, and what this browser keeps of them until they are saved.

export type Fields = Record<string, string>;

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const controlsOf = (form: HTMLFormElement) => [...form.querySelectorAll<Control>("[name]")];

const isChoice = (control: Control): control is HTMLInputElement =>
  control.type === "checkbox" || control.type === "radio";

/** Of check boxes that share a name, each one that is ticked is a line. */
export function readFields(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  return Object.fromEntries(controlsOf(form).map(({ name }) => [name, data.getAll(name).join("\n")]));
}

export function writeFields(form: HTMLFormElement, fields: Fields) {
  for (const control of controlsOf(form)) {
    const text = fields[control.name];
    if (text === undefined) continue;
    if (isChoice(control)) control.checked = text.split("\n").includes(control.value);
    else control.value = text;
  }
}

/** The fields of `after` that differ from `before`. */
export function changes(before: Fields, after: Fields): Fields {
  return Object.fromEntries(Object.entries(after).filter(([name, text]) => text !== (before[name] ?? "")));
}

export interface FormDraft {
  /** What the fields held before they were changed. */
  base: Fields;
  typed: Fields;
}

export function formDraft(name: string) {
  const key = `agentd.draft.form.${name}`;
  const drop = () => localStorage.removeItem(key);
  return {
    drop,
    read: (): FormDraft | null => JSON.parse(localStorage.getItem(key) ?? "null"),
    /** Choices alone are not worth keeping, and one such as "force" should be made anew. */
    keep(form: HTMLFormElement, base: Fields) {
      const typed = changes(base, readFields(form));
      const written = controlsOf(form).some(({ name, type }) => type.startsWith("text") && name in typed);
      try {
        if (written) localStorage.setItem(key, JSON.stringify({ base, typed }));
        else drop();
      } catch {
        // Storage is full: the draft lasts as long as the dialog.
      }
    },
  };
}
