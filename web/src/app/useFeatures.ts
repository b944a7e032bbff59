// The places where a feature can show up. Components read them from a context, because features.tsx
// imports those components and so cannot be imported by them.
import type { LucideIcon } from "lucide-react";
import { type ComponentType, createContext, use } from "react";
import type { Entry, Session } from "../api/types";

export interface PageRoute {
  /** A pattern of wouter's; the page reads its parameters with useParams. */
  path: string;
  component: ComponentType;
  /** Puts the page in the sidebar and the palette: under each project if the path has :project. */
  link?: { label: string; icon: LucideIcon };
}

interface SessionTab {
  /** The last part of its address, /sessions/ID/NAME. */
  name: string;
  label: string;
  icon: LucideIcon;
  component: ComponentType<{ session: Session }>;
}

export interface Features {
  pages: PageRoute[];
  sessionTabs: SessionTab[];
  /** The home page, from the top. Each is a Section, or nothing. */
  homeSections: ComponentType[];
  /** Notices above a session's composer. */
  sessionNotices: ComponentType<{ session: Session }>[];
  /** Buttons in a session's header. */
  sessionTools: ComponentType<{ session: Session }>[];
  /** Icon buttons beside an entry's link. */
  entryActions: ComponentType<{ session: Session; entry: Entry }>[];
  /** More results for what is typed in the palette, as PaletteGroups. */
  paletteSources: ComponentType<{ query: string }>[];
}

export const FeaturesContext = createContext<Features | null>(null);

export function useFeatures(): Features {
  const features = use(FeaturesContext);
  if (!features) throw new Error("useFeatures needs a FeaturesContext above it");
  return features;
}
