import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ansiSpans, outputLines } from "./ansi";
import { parseHunks } from "./hunks";
import { Markdown } from "./Markdown";
import { reveal } from "./reveal";

const html = (text: string) =>
  renderToStaticMarkup(<Markdown text={text} />).replace(/^<div.*?>|<\/div>$/g, "");

test.each([
  ["**a** `b < c` &amp; d", "<p><strong>a</strong> <code>b &lt; c</code> &amp; d</p>"],
  ["3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'],
  ["use Vec<T> here", "<p>use Vec&lt;T&gt; here</p>"],
  ["[a](javascript:x)", '<p><span title="javascript:x">a</span></p>'],
  ["[a](//example.com)", '<p><span title="//example.com">a</span></p>'],
  ["![a](data:image/png,x)", '<p><span title="data:image/png,x">Image: a</span></p>'],
])("Markdown %j", (text, want) => expect(html(text)).toBe(want));

test("Markdown that is nested without end is still shown", () => {
  expect(html(`${"> ".repeat(5000)}deep`)).toContain("deep");
});

test("output keeps its colours and loses its other escapes", () => {
  const lines = outputLines(
    "10%\r100%\r\n\u001b]0;title\u0007\u001b[2K\u001b[1;91mFAIL\u001b(B\u001b[m cart\n",
  );
  expect(ansiSpans(lines.join("\n"))).toEqual([
    { text: "100%\n", className: "" },
    { text: "FAIL", className: "ansi-red ansi-bold" },
    { text: " cart", className: "" },
  ]);
});

test("a diff's lines are numbered from its hunks' headers", () => {
  const lines = parseHunks("@@ -7,2 +9,2 @@\n same\n--old\n+@@new\n\\ No newline at end of file\n");
  expect(lines.slice(1).map(({ kind, text, before, after }) => [kind, text, before, after])).toEqual([
    ["same", "same", 7, 9],
    ["remove", "-old", 8, undefined],
    ["add", "@@new", undefined, 10],
    ["note", "\\ No newline at end of file", undefined, undefined],
  ]);
});

test("characters that could disguise a command are spelled out", () => {
  expect(reveal("rm \u202eab\r\n\tc")).toBe("rm \\u{202e}ab\\u{d}\n\tc");
});
