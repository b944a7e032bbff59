import { type RefObject, useEffect, useEffectEvent } from "react";
import { useSearch } from "wouter";

const MOST = 200;

/**
 * Highlights, in the linked entry, the words that the address names. `reveal` is told how many
 * pixels down that entry the first of them is, each frame until it says that it could show it.
 */
export function useMarks(
  scroller: RefObject<HTMLElement | null>,
  linked: boolean,
  reveal: (depth: number) => boolean,
) {
  const search = useSearch();
  const found = useEffectEvent(reveal);
  useEffect(() => {
    const list = scroller.current;
    const words = new URLSearchParams(search).getAll("mark").filter(Boolean);
    if (!list || !linked || words.length === 0) return;
    const pattern = new RegExp(
      words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"),
      "giu",
    );

    let [revealed, frame] = [false, 0];
    const mark = () => {
      const entry = list.querySelector(".linked .entry-body");
      const ranges = entry ? matches(entry, pattern) : [];
      CSS.highlights?.set("found", new Highlight(...ranges)); // Firefox has them from 140
      if (revealed || !entry || !ranges[0]) return;
      revealed = found(ranges[0].getBoundingClientRect().top - entry.getBoundingClientRect().top);
      cancelAnimationFrame(frame);
      if (!revealed) frame = requestAnimationFrame(mark);
    };
    mark();
    const changes = new MutationObserver(mark); // the entry, and its colours, come and go
    changes.observe(list, { childList: true, subtree: true });
    return () => {
      cancelAnimationFrame(frame);
      changes.disconnect();
      CSS.highlights?.delete("found");
    };
  }, [scroller, linked, search]);
}

function matches(root: Node, pattern: RegExp): Range[] {
  const ranges: Range[] = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    for (const { index, 0: word } of text.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (ranges.push(range) === MOST) return ranges;
    }
  }
  return ranges;
}
