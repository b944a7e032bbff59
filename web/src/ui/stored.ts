import { create } from "zustand";

/** A store that this browser remembers, and that all of its tabs share. */
export function stored<T extends object>(name: string, initial: T) {
  const key = `agentd.${name}`;
  const read = (): T => {
    try {
      return { ...initial, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
    } catch {
      return initial;
    }
  };
  const store = create<T>(read);

  let hearing = false; // what another tab wrote is not written back: it may have moved on
  window.addEventListener("storage", (event) => {
    if (event.key !== key) return;
    hearing = true;
    store.setState(read(), true);
    hearing = false;
  });
  store.subscribe((state) => {
    try {
      if (!hearing) localStorage.setItem(key, JSON.stringify(state));
    } catch {
      // Storage is full or forbidden: the value lasts as long as the page.
    }
  });
  return store;
}
