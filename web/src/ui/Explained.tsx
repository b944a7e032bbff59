import { createElement, Fragment } from "react";

/** The daemon's words, with what they put in backticks as code. */
export function Explained({ text }: { text: string }) {
  const pieces = text
    .split(/`([^`\n]+)`/)
    .map((piece, i) => (i % 2 ? createElement("code", null, piece) : piece));
  return createElement(Fragment, null, ...pieces);
}

/** The daemon's words without the clauses that give one of agentd's commands, for where a button does that. */
export function withoutAdvice(text: string): string {
  const advises = (clause: string) => clause.includes("`agentd ");
  const lines = text.split("\n").flatMap((line) => {
    if (!advises(line)) return line;
    const kept = line.split(/(?<=[.;]) |(?<=,) (?=so )/).filter((clause) => !advises(clause));
    return kept.length > 0 ? kept.join(" ").replace(/[;,]$/, ".") : [];
  });
  return lines.join("\n") || text;
}
