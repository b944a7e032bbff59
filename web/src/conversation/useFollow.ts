import { type RefObject, useCallback, useEffect, useRef, useState } from "react";

/** A reader within so many pixels of the end is at the end. */
const SLACK = 24;

/** Keeps a scrolling element at its end while its content grows, but only while the reader is there. */
export function useFollow(scroller: RefObject<HTMLElement | null>, initially: boolean, endIsLoaded: boolean) {
  const following = useRef(initially);
  const [away, setAway] = useState(!initially);

  const setFollowing = useCallback((follow: boolean) => {
    following.current = follow;
    setAway(!follow);
  }, []);

  const toEnd = useCallback(() => {
    setFollowing(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller, setFollowing]);

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const atEnd = () =>
      endIsLoaded && element.scrollHeight - element.scrollTop - element.clientHeight < SLACK;
    let [top, height] = [element.scrollTop, element.scrollHeight];

    // The list also scrolls by itself as rows are measured, but then its height changes too.
    const scrolled = () => {
      const up = element.scrollTop < top;
      if (up && element.scrollHeight === height && !atEnd()) setFollowing(false);
      else if (!up && atEnd()) setFollowing(true);
      [top, height] = [element.scrollTop, element.scrollHeight];
    };
    const wheeled = (event: WheelEvent) => event.deltaY < 0 && element.scrollTop > 0 && setFollowing(false);
    const dragged = () => atEnd() || setFollowing(false);
    const resized = new ResizeObserver(() => {
      if (following.current) element.scrollTop = element.scrollHeight;
      else if (atEnd()) setFollowing(true);
    });

    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    element.addEventListener("scroll", scrolled, options);
    element.addEventListener("wheel", wheeled, options);
    element.addEventListener("touchmove", dragged, options);
    for (const watched of [element, ...element.children]) resized.observe(watched);
    return () => {
      listening.abort();
      resized.disconnect();
    };
  }, [scroller, endIsLoaded, setFollowing]);

  return { away, toEnd, stay: useCallback(() => setFollowing(false), [setFollowing]) };
}
