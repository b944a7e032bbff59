import type { ChangeEvent } from "react";
import useSWR from "swr";
import { daemon, projects } from "../api/calls";
import { useOverview } from "../api/live";
import { Field } from "../ui/Field";
import { useSettled } from "../ui/useSettled";
import { type Suggestion, useSuggestions } from "../ui/useSuggestions";

/** Where a new session is to work. */
export interface Place {
  folder: string;
  /** Empty for the checkout that the folder is in. */
  branch: string;
  /** What a new branch starts from. */
  base: string;
}

interface Props {
  place: Place;
  change: (place: Place) => void;
}

/** What a Field needs to hold a text and to suggest others. After a slash, it goes on suggesting. */
function useCompleted(
  label: string,
  value: string,
  suggestions: Suggestion[],
  pick: (value: string) => void,
) {
  const goesOn = (picked: string) => picked.endsWith("/");
  const { list, field } = useSuggestions({ label, query: value, suggestions, pick, goesOn });
  const onChange = (event: ChangeEvent<HTMLInputElement>) => pick(event.target.value);
  return { ...field, value, onChange, children: list };
}

export function FolderField({ place, change }: Props) {
  const { folder } = place;
  const known = Object.values(useOverview((overview) => overview.projects)).map(({ path }) => path);
  const below = useSWR(["folders", folder], () => daemon.folders(folder), { keepPreviousData: true });
  const isKnown = known.includes(folder);
  const suggestions = [
    ...known.filter((path) => isKnown || path.includes(folder)).map((value) => ({ value, hint: "project" })),
    ...(below.error ? [] : (below.data ?? []))
      .filter(({ path }) => !known.includes(path))
      .map(({ path, repository }) =>
        repository ? { value: path, hint: "repository" } : { value: `${path}/` },
      ),
  ].filter(({ value }) => value !== folder);
  const field = useCompleted("Folders", folder, suggestions, (folder) => change({ ...place, folder }));
  return <Field {...field} label="Folder" placeholder="A git repository, such as ~/code/shop" required />;
}

/** Only a branch that does not exist yet starts from anything. */
export function isNew(typed: string, branches: { name: string }[]): boolean {
  return typed.trim() !== "" && !branches.some(({ name }) => name === typed.trim());
}

export function BranchFields({ place, change, autoFocus }: Props & { autoFocus: boolean }) {
  // The daemon knows what "~", a link or a sub-folder leads to.
  const typed = useSettled(place.folder.trim());
  const folder = useSWR(typed && ["locate", typed], () => daemon.locate(typed)).data?.project_path;
  const id = useOverview(
    (overview) => Object.values(overview.projects).find(({ path }) => path === folder)?.id,
  );
  const branches = useSWR(id && ["branches", id], () => projects.branches(id ?? "")).data ?? [];
  const matching = (typed: string) =>
    branches
      .filter(({ name }) => name !== typed && name.includes(typed))
      .map(({ name, remote, worktree }) => ({
        value: name,
        hint: remote ? "remote" : worktree && "checked out",
      }));

  const branch = useCompleted("Branches", place.branch, matching(place.branch), (branch) =>
    change({ ...place, branch }),
  );
  const base = useCompleted("Bases", place.base, matching(place.base), (base) => change({ ...place, base }));
  const starts = isNew(place.branch, branches);

  return (
    <div className="launch-branch">
      <Field {...branch} label="Branch" placeholder="None: work in the folder itself" autoFocus={autoFocus} />
      <Field
        {...base}
        label="Start it from"
        placeholder={branches.find((branch) => branch.default)?.name ?? "The default branch"}
        disabled={!starts}
        value={starts ? place.base : ""}
      />
    </div>
  );
}
