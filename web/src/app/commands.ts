import { createContext, useContext, useLayoutEffect, useRef } from "react";
import type { Action } from "../ui/Menu";
import { type Key, matches } from "./keys";

/** Something that the user can do from the palette, and perhaps with a key. */
export interface Command extends Action {
  key?: Key;
}

/** False inside the pane of a split view that does not have the focus. */
export const Active = createContext(true);

const offers = new Set<{ current: (Command | false | undefined)[] }>();

/** Offers commands for as long as the component is mounted. */
export function useCommands(commands: (Command | false | undefined)[]) {
  const active = useContext(Active);
  const offer = useRef(commands);
  useLayoutEffect(() => {
    offer.current = active ? commands : [];
  });
  useLayoutEffect(() => {
    offers.add(offer);
    return () => void offers.delete(offer);
  }, []);
}

/** What can be done now; the latest offer, which is the most specific, comes first. */
export function currentCommands(): Command[] {
  return [...offers].reverse().flatMap((offer) => offer.current.filter((command) => !!command));
}

export function listenForKeys(): () => void {
  const listener = (event: KeyboardEvent) => {
    if (event.defaultPrevented || event.repeat || event.isComposing) return;
    const command = currentCommands().find(({ key }) => key && matches(key, event));
    if (!command) return;
    event.preventDefault();
    command.run();
  };
  window.addEventListener("keydown", listener);
  return () => window.removeEventListener("keydown", listener);
}
