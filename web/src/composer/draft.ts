import { createStore, del, delMany, get, keys, set } from "idb-keyval";
import { useEffect, useState } from "react";
import type { Image } from "../api/types";

// Text is written at once, so that a reload on the next keystroke finds it. Images are too large for that store.
const pictures = createStore("agentd-drafts", "images");

const keyOf = (name: string) => `agentd.draft.${name}`;

/** Text that is being written. It survives a reload. Key the component by `name`. */
export function useTextDraft(name: string) {
  const key = keyOf(name);
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  return {
    text,
    setText(text: string) {
      setText(text);
      try {
        if (text) localStorage.setItem(key, text);
        else localStorage.removeItem(key);
      } catch {
        // Storage is full: the draft lasts as long as the page.
      }
    },
    /** Deletes the stored draft and leaves the screen as it is. If the text has changed meanwhile, it returns false instead. */
    forget(): boolean {
      if ((localStorage.getItem(key) ?? "") !== text) return false;
      localStorage.removeItem(key);
      return true;
    },
  };
}

/** The draft of a message: text, with images. */
export function useDraft(name: string) {
  const key = keyOf(name);
  const words = useTextDraft(name);
  const [images, setImages] = useState<Image[]>([]);

  useEffect(() => {
    get<Image[]>(key, pictures).then((kept) => kept && setImages(kept), console.error);
  }, [key]);

  const draft = {
    ...words,
    images,
    setImages(images: Image[]) {
      setImages(images);
      (images.length > 0 ? set(key, images, pictures) : del(key, pictures)).catch(console.error);
    },
    clear() {
      draft.setText("");
      draft.setImages([]);
    },
    forget() {
      if (words.forget()) del(key, pictures).catch(console.error);
    },
  };
  return draft;
}

/** The keys of all that is being written in this browser. One that belongs to a session has its id. */
export async function draftKeys(): Promise<string[]> {
  return [
    ...Object.keys(localStorage).filter((key) => key.startsWith(keyOf(""))),
    ...(await keys<string>(pictures)),
  ];
}

export function dropDrafts(gone: string[]) {
  for (const key of gone) localStorage.removeItem(key);
  return delMany(gone, pictures);
}

export type Draft = ReturnType<typeof useDraft>;
