// What the dashboard is made of. A feature lives in its own folder and has a line here for each
// place where it shows up. Anything that the first screen does not need is loaded lazily.
import {
  ChartColumn,
  FileDiff,
  FolderGit2,
  History,
  House,
  ListTodo,
  MessagesSquare,
  Play,
  ShieldCheck,
  SquareTerminal,
} from "lucide-react";
import { lazy } from "react";
import { Mirrored } from "../history/Mirrored";
import { PaletteHits } from "../history/PaletteHits";
import { Home } from "../home/Home";
import { NeedsYou } from "../home/NeedsYou";
import { SessionCards } from "../home/SessionCards";
import { SessionNeed } from "../needs/SessionNeed";
import { Chat } from "../session/Chat";
import { SessionPage } from "../session/SessionPage";
import { DailyWarning, HomeBudgets, SessionWarning } from "../usage/budgets";
import { QuotaNotice } from "../usage/quotas";
import type { Features } from "./useFeatures";

export const features: Features = {
  pages: [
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
  ],
  sessionTabs: [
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
  ],
  homeSections: [
    HomeBudgets,
    NeedsYou,
    lazy(() => import("../report/HomeReport")),
    lazy(() => import("../radar/HomeRadar")),
    SessionCards,
  ],
  sessionNotices: [
    Mirrored,
    SessionWarning,
    DailyWarning,
    QuotaNotice,
    SessionNeed,
    lazy(() => import("../session/Findings")),
    lazy(() => import("../worktrees/SetupNotices")),
    lazy(() => import("../rewind/Rewound")),
    lazy(() => import("../radar/SessionRadar")),
  ],
  sessionTools: [lazy(() => import("../pulls/SessionPull")), lazy(() => import("../worktrees/DevServer"))],
  entryActions: [lazy(() => import("../rewind/MessageActions"))],
  paletteSources: [PaletteHits],
};
