import { expect, test } from "vitest";
import { complete, mentionAt } from "./mention";

/** Completes at the "|", which then shows where the caret is. */
function completed(marked: string, value: string): string | undefined {
  const text = marked.replace("|", "");
  const mention = mentionAt(text, marked.indexOf("|"));
  const done = mention && complete(text, mention, value);
  return done && `${done.text.slice(0, done.caret)}|${done.text.slice(done.caret)}`;
}

test.each([
  ["see @ca|", "src/cart.ts", "see @src/cart.ts |"],
  ["see @c|a and more", "cart.ts", "see @cart.ts |and more"],
  ["@|", "my notes.md", '@"my notes.md" |'],
  ["/co|", "compact", "/compact |"],
  ["mail me@exa|", "x", undefined],
  ["look in /us|", "x", undefined],
  ["|@a", "x", undefined],
])("%j with %j", (text, value, want) => expect(completed(text, value)).toBe(want));
