import { type RefObject, useLayoutEffect, useRef } from "react";

/**
 * Tells whether entries have just arrived above the first one, which must leave those in view where they are.
 * The list sees to that for rows out of sight. For a reader at the very top, the first row may grow as it
 * joins its tool call, so `pin` is told where the second one was.
 */
export function usePrepended(
  scroller: RefObject<HTMLElement | null>,
  first: number | undefined,
  pin: (entry: number, top: number) => void,
): boolean {
  const firstBefore = useRef(first);
  const prepended = first !== undefined && firstBefore.current !== undefined && first < firstBefore.current;
  const anchor = prepended && scroller.current ? secondRowIfFirstShows(scroller.current) : undefined;
  useLayoutEffect(() => {
    firstBefore.current = first;
    if (anchor) pin(anchor.entry, anchor.top);
  });
  return prepended;
}

function secondRowIfFirstShows(scroller: HTMLElement) {
  const row = scroller.querySelectorAll<HTMLElement>(".entry")[1];
  if (!row) return undefined;
  const top = row.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  return top > 0 ? { entry: Number(row.dataset.index), top } : undefined;
}
