import { stored } from "../ui/stored";
import { toast } from "../ui/toast";

export type Theme = "system" | "light" | "dark";

export const usePreferences = stored("preferences", {
  theme: "system" as Theme,
  notify: false,
  /** The ids of the projects that are folded in the sidebar. */
  folded: [] as string[],
});

export function applyTheme() {
  const apply = () => {
    document.documentElement.dataset.theme = usePreferences.getState().theme;
  };
  apply();
  usePreferences.subscribe(apply);
}

export async function toggleNotifications() {
  const notify = !usePreferences.getState().notify;
  if (notify && !("Notification" in window && (await Notification.requestPermission()) === "granted")) {
    toast("The browser blocks notifications from this address. Allow them in its site settings.", "bad");
    return;
  }
  usePreferences.setState({ notify });
  toast(
    notify ? "You will be notified when an agent needs you, fails or finishes." : "Notifications are off.",
  );
}
