/** The word before the caret, if it can be completed: a file after "@", or a command after a leading "/". */
export interface Mention {
  sign: "@" | "/";
  query: string;
  /** Where the sign is. */
  start: number;
}

export function mentionAt(text: string, caret: number): Mention | undefined {
  let start = caret;
  while (start > 0 && /\S/.test(text.charAt(start - 1))) start--;
  const sign = text.charAt(start);
  if (start < caret && (sign === "@" || (sign === "/" && start === 0))) {
    return { sign, query: text.slice(start + 1, caret), start };
  }
}

/** Puts a completion in place of the mention, and says where the caret goes. */
export function complete(text: string, { sign, query, start }: Mention, value: string) {
  const before = `${text.slice(0, start)}${sign}${/\s/.test(value) ? `"${value}"` : value} `;
  const after = text.slice(start + 1 + query.length).replace(/^\S* ?/, "");
  return { text: before + after, caret: before.length };
}
