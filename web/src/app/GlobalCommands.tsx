import { ArrowRight, Bell, Box, House, Keyboard, Monitor, Moon, Search, SquarePen, Sun } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useLiveOverview } from "../api/live";
import { allNeeds } from "../api/needs";
import { openNewSession } from "../launch/NewSession";
import { showPlaces } from "../places/showPlaces";
import { sessionPath, waiting } from "../session/sessions";
import { openDialog } from "../ui/Dialog";
import { toast } from "../ui/toast";
import { useCommands } from "./commands";
import { keys } from "./keys";
import { Palette } from "./Palette";
import { toggleNotifications, usePreferences } from "./preferences";
import { Shortcuts } from "./Shortcuts";

export function GlobalCommands() {
  const { theme, notify } = usePreferences();
  const setTheme = (to: typeof theme) => () => usePreferences.setState({ theme: to });
  useCommands([
    { label: keys.create.label, icon: SquarePen, key: keys.create, run: () => openNewSession() },
    { label: keys.next.label, icon: ArrowRight, key: keys.next, run: goToNextWaiting },
    { label: "Go to Home", icon: House, key: keys.home, run: () => navigate("/") },
    { label: keys.palette.label, icon: Search, key: keys.palette, run: () => openDialog(<Palette />) },
    { label: "Show the places", icon: Box, run: showPlaces },
    { label: keys.help.label, icon: Keyboard, key: keys.help, run: () => openDialog(<Shortcuts />) },
    { label: `Turn desktop notifications ${notify ? "off" : "on"}`, icon: Bell, run: toggleNotifications },
    theme !== "light" && { label: "Use the light theme", icon: Sun, run: setTheme("light") },
    theme !== "dark" && { label: "Use the dark theme", icon: Moon, run: setTheme("dark") },
    theme !== "system" && { label: "Use the system's theme", icon: Monitor, run: setTheme("system") },
  ]);
  return null;
}

function goToNextWaiting() {
  const { sessions = {}, needs } = useLiveOverview.getState().doc ?? {};
  const ids = [
    ...waiting(sessions).map(({ id }) => id),
    ...allNeeds(needs).map(({ session_id }) => session_id),
  ];
  const paths = [...new Set(ids.map((id) => (id ? sessionPath(id) : "/")))];
  const next = paths[(paths.indexOf(location.pathname) + 1) % paths.length];
  if (next) navigate(next);
  else toast("Nothing needs you.");
}
