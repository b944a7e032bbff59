import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { CodeBlock } from "./Code";

/**
 * Shows untrusted Markdown. Tokens become React elements, never HTML: markup stays text, only web
 * and mail addresses become links, and an image is a link to it, so that nothing is fetched.
 */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  let tokens: Token[];
  try {
    tokens = Lexer.lex(text);
  } catch {
    return <div className="markdown plain-text">{text}</div>; // nested beyond the parser's stack
  }
  return createElement(
    "div",
    { className: "markdown" },
    ...tokens.map((token) => createElement(Block, { token })),
  );
});

// While text streams in, only its last block is rendered again.
const Block = memo(
  ({ token }: { token: Token }) => render(token as MarkedToken, 0),
  (before, after) => before.token.raw === after.token.raw,
);

const MAX_DEPTH = 24;

function render(token: MarkedToken, depth: number): ReactNode {
  if (depth > MAX_DEPTH) return token.raw;
  const inner = (tokens: Token[]) => all(tokens.map((child) => render(child as MarkedToken, depth + 1)));

  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? inner(token.tokens) : decode(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{inner(token.tokens)}</p>;
    case "heading":
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, inner(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return createElement(token.type, null, inner(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "list":
      return token.ordered ? (
        <ol start={token.start || 0}>{inner(token.items)}</ol>
      ) : (
        <ul>{inner(token.items)}</ul>
      );
    case "list_item":
      return <li className={token.task ? "task" : undefined}>{inner(token.tokens)}</li>;
    case "checkbox":
      return (
        <input
          type="checkbox"
          checked={token.checked}
          disabled
          aria-label={token.checked ? "Done" : "To do"}
        />
      );
    case "table":
      return table(token, inner);
    case "link":
      return link(token.href, inner(token.tokens));
    case "image":
      return link(token.href, `Image: ${token.text || token.href}`);
    case "html":
      return token.block ? <p className="plain-text">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return (token as Token).raw;
  }
}

/** Children that are told apart by position, which is all that a token has. */
function all(children: ReactNode[]): ReactNode {
  return createElement(Fragment, null, ...children);
}

function table({ header, rows }: Tokens.Table, inner: (tokens: Token[]) => ReactNode) {
  const cell = ({ header, align, tokens }: Tokens.TableCell) =>
    createElement(header ? "th" : "td", { style: { textAlign: align } }, inner(tokens));
  const row = (cells: Tokens.TableCell[]) => createElement("tr", null, ...cells.map(cell));
  return (
    <table>
      <thead>{row(header)}</thead>
      <tbody>{all(rows.map(row))}</tbody>
    </table>
  );
}

function link(href: string, label: ReactNode) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{label}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

function decode(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (whole, name: string) => entities[name] ?? whole);
}
