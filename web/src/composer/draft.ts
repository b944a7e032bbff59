import { createStore, del, get, set } from "idb-keyval";
import { useEffect, useState } from "react";
import type { Image } from "../api/types";

// Text is written at once, so that a reload on the next keystroke finds it. Images are too large for that store.
const pictures = createStore("agentd-drafts", "images");

/** A message that is being written. It survives a reload. Key the component by `name`. */
export function useDraft(name: string) {
  const key = `agentd.draft.${name}`;
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  const [images, setImages] = useState<Image[]>([]);

  useEffect(() => {
    get<Image[]>(key, pictures).then((kept) => kept && setImages(kept), console.error);
  }, [key]);

  const draft = {
    text,
    images,
    setText(text: string) {
      setText(text);
      try {
        if (text) localStorage.setItem(key, text);
        else localStorage.removeItem(key);
      } catch {
        // Storage is full: the draft lasts as long as the page.
      }
    },
    setImages(images: Image[]) {
      setImages(images);
      (images.length > 0 ? set(key, images, pictures) : del(key, pictures)).catch(console.error);
    },
    clear() {
      draft.setText("");
      draft.setImages([]);
    },
    /** Deletes the stored draft and leaves the screen as it is, unless the text has changed meanwhile. */
    forget() {
      if ((localStorage.getItem(key) ?? "") !== text) return;
      localStorage.removeItem(key);
      del(key, pictures).catch(console.error);
    },
  };
  return draft;
}

export type Draft = ReturnType<typeof useDraft>;
