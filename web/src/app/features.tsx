// What the dashboard is made of. A feature lives in its own folder and has a line here for each
// place where it shows up. Anything that the first screen does not need is loaded lazily.
import {
  ChartColumn,
  FileDiff,
  FolderGit2,
  History,
  House,
  ListTodo,
  type LucideIcon,
  MessagesSquare,
  Play,
  ShieldCheck,
  SquareTerminal,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Entry, Session } from "../api/types";
import { Mirrored } from "../history/Mirrored";
import { PaletteHits } from "../history/PaletteHits";
import { Home } from "../home/Home";
import { NeedsYou } from "../home/NeedsYou";
import { SessionCards } from "../home/SessionCards";
import { Chat } from "../session/Chat";
import { SessionPage } from "../session/SessionPage";
import { BudgetNotices, HomeBudgets } from "../usage/budgets";
import { QuotaNotice } from "../usage/quotas";

export interface PageRoute {
  /** A pattern of wouter's; the page reads its parameters with useParams. */
  path: string;
  component: ComponentType;
  /** Puts the page in the sidebar and the palette: under each project if the path has :project. */
  link?: { label: string; icon: LucideIcon };
}

export const pages: PageRoute[] = [
  { path: "/", component: Home, link: { label: "Home", icon: House } },
  { path: "/sessions/:id/:tab?", component: SessionPage },
  {
    path: "/history",
    component: lazy(() => import("../history/HistoryPage")),
    link: { label: "History", icon: History },
  },
  {
    path: "/usage",
    component: lazy(() => import("../usage/UsagePage")),
    link: { label: "Usage", icon: ChartColumn },
  },
  {
    path: "/projects/:project/board/:view?",
    component: lazy(() => import("../board/BoardPage")),
    link: { label: "Board", icon: ListTodo },
  },
  {
    path: "/projects/:project/worktrees",
    component: lazy(() => import("../worktrees/WorktreesPage")),
    link: { label: "Worktrees", icon: FolderGit2 },
  },
  {
    path: "/projects/:project/grants",
    component: lazy(() => import("../grants/GrantsPage")),
    link: { label: "Grants", icon: ShieldCheck },
  },
];

export interface SessionTab {
  /** The last part of its address, /sessions/ID/NAME. */
  name: string;
  label: string;
  icon: LucideIcon;
  component: ComponentType<{ session: Session }>;
}

export const sessionTabs: SessionTab[] = [
  { name: "", label: "Conversation", icon: MessagesSquare, component: Chat },
  {
    name: "changes",
    label: "Changes",
    icon: FileDiff,
    component: lazy(() => import("../changes/ChangesTab")),
  },
  { name: "run", label: "Run", icon: Play, component: lazy(() => import("../worktrees/RunTab")) },
  {
    name: "terminal",
    label: "Terminal",
    icon: SquareTerminal,
    component: lazy(() => import("../terminal/Terminals")),
  },
];

/** The home page, from the top. Each is a Section, or nothing. */
export const homeSections: ComponentType[] = [
  HomeBudgets,
  NeedsYou,
  lazy(() => import("../board/HomeBoards")),
  lazy(() => import("../radar/HomeRadar")),
  SessionCards,
];

/** Notices above a session's composer. */
export const sessionNotices: ComponentType<{ session: Session }>[] = [
  Mirrored,
  BudgetNotices,
  QuotaNotice,
  lazy(() => import("../worktrees/SetupNotices")),
  lazy(() => import("../rewind/Rewound")),
  lazy(() => import("../radar/SessionRadar")),
];

/** Buttons in a session's header. */
export const sessionTools: ComponentType<{ session: Session }>[] = [
  lazy(() => import("../worktrees/DevServer")),
];

/** Icon buttons beside an entry's link. */
export const entryActions: ComponentType<{ session: Session; entry: Entry }>[] = [
  lazy(() => import("../rewind/MessageActions")),
];

/** More results for what is typed in the palette, as PaletteGroups. */
export const paletteSources: ComponentType<{ query: string }>[] = [PaletteHits];
