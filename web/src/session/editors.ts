import { Clipboard, ExternalLink } from "lucide-react";
import type { Command } from "../app/commands";
import { copy } from "../ui/Copy";
import { attempt, toast } from "../ui/toast";

/** The addresses that open a folder in each editor: over SSH, if the daemon is on another host. */
export function editorLinks(folder: string, host: string): Record<string, string> {
  const path = folder.split("/").map(encodeURIComponent).join("/");
  if (["localhost", "127.0.0.1", "[::1]"].includes(host)) {
    return {
      "VS Code": `vscode://file${path}`,
      Cursor: `cursor://file${path}`,
      Zed: `zed://file${path}`,
      "IntelliJ IDEA": `idea://open?file=${path}`,
    };
  }
  return {
    "VS Code": `vscode://vscode-remote/ssh-remote+${host}${path}`,
    Cursor: `cursor://vscode-remote/ssh-remote+${host}${path}`,
    Zed: `zed://ssh/${host}${path}`,
  };
}

export function editorCommands(folder: string): Command[] {
  return [
    ...Object.entries(editorLinks(folder, location.hostname)).map(([name, link]) => ({
      label: `Open in ${name}`,
      icon: ExternalLink,
      run: () => location.assign(link),
    })),
    {
      label: "Copy the worktree's path",
      icon: Clipboard,
      run: async () => (await attempt(copy(folder))) && toast(`Copied ${folder}`),
    },
  ];
}
