import { useId, useState } from "react";
import type { Question } from "../api/types";
import { useTextDraft } from "../composer/draft";
import { Choice } from "../ui/Field";

interface Reply {
  picked: string[];
  typed: string;
}

function parseReplies(text: string): Map<string, Reply> {
  try {
    return new Map(JSON.parse(text));
  } catch {
    return new Map();
  }
}

/** The answers to some questions, while they are being given. All but secret ones survive a reload. */
export function useAnswers(name: string, questions: Question[]) {
  const draft = useTextDraft(name);
  const [replies, setReplies] = useState(() => parseReplies(draft.text));
  const replyTo = ({ id }: Question) => replies.get(id) ?? { picked: [], typed: "" };
  const given = questions.map((question) => {
    const { picked, typed } = replyTo(question);
    return [question.id, typed.trim() ? [...picked, typed.trim()] : picked] as const;
  });
  return {
    replyTo,
    set({ id }: Question, reply: Reply) {
      const next = new Map(replies).set(id, reply);
      setReplies(next);
      const secret = new Set(questions.filter((question) => question.secret).map((question) => question.id));
      draft.setText(JSON.stringify([...next].filter(([id]) => !secret.has(id))));
    },
    forget: draft.forget,
    given: Object.fromEntries(given),
    complete: given.every(([, answer]) => answer.length > 0),
  };
}

export function Questions({
  questions,
  answers,
  submit,
}: {
  questions: Question[];
  answers: ReturnType<typeof useAnswers>;
  /** Sends the answers, if all are given. */
  submit: () => void;
}) {
  const group = useId();
  return questions.map((question) => {
    const { picked, typed } = answers.replyTo(question);
    const { multi_select: several, options } = question;
    const pick = (label: string, on: boolean) =>
      answers.set(
        question,
        several
          ? { picked: on ? [...picked, label] : picked.filter((other) => other !== label), typed }
          : { picked: [label], typed: "" },
      );
    return (
      <fieldset key={question.id} className="question">
        <legend className="plain-text">
          {question.header && <span className="badge">{question.header}</span>} {question.question}
        </legend>
        {options.map(({ label, description }) => (
          <Choice
            key={label}
            type={several ? "checkbox" : "radio"}
            name={group + question.id}
            label={label}
            hint={description}
            checked={picked.includes(label)}
            onChange={(event) => pick(label, event.target.checked)}
          />
        ))}
        <input
          className="input"
          type={question.secret ? "password" : "text"}
          aria-label="Your own answer"
          placeholder={options.length > 0 ? "Something else…" : "Your answer"}
          value={typed}
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && submit()}
          onChange={(event) =>
            answers.set(question, { picked: several ? picked : [], typed: event.target.value })
          }
        />
      </fieldset>
    );
  });
}
