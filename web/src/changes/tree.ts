import { groupBy } from "../ui/groupBy";

export interface TreeRow {
  /** A file's path, or a folder's with a slash at its end. */
  path: string;
  /** A folder that holds only one folder shares its row: "src/cart". */
  name: string;
  depth: number;
}

export const isFolder = ({ path }: TreeRow) => path.endsWith("/");

/** Lays paths out as a tree, with folders first. */
export function treeRows(paths: string[], prefix = "", depth = 0): TreeRow[] {
  return groupBy(paths, (path) => path.slice(0, path.indexOf("/", prefix.length) + 1) || path)
    .sort(([a], [b]) => Number(b.endsWith("/")) - Number(a.endsWith("/")) || a.localeCompare(b))
    .flatMap(([head, inside]) => {
      if (!head.endsWith("/")) return { path: head, name: head.slice(prefix.length), depth };
      const path = sharedFolder(inside);
      return [{ path, name: path.slice(prefix.length, -1), depth }, ...treeRows(inside, path, depth + 1)];
    });
}

function sharedFolder([first = "", ...others]: string[]): string {
  const parent = (path: string) => path.replace(/[^/]*\/?$/, "");
  let folder = parent(first);
  for (const path of others) while (!path.startsWith(folder)) folder = parent(folder);
  return folder;
}
