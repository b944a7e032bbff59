import { createContext, useContext } from "react";
import type { SessionDocument } from "../api/live";

export interface Pane {
  doc: SessionDocument;
  /** Changes when the document is replaced by a new snapshot. */
  epoch: number;
  /** The entry that the address points at. */
  linked?: number;
  showTab: (name: string) => void;
}

export const PaneContext = createContext<Pane | undefined>(undefined);

/** The live session that a tab is part of. It changes with every streamed word. */
export function usePane(): Pane {
  const pane = useContext(PaneContext);
  if (!pane) throw new Error("usePane is only for a session's tabs");
  return pane;
}
