import useSWR from "swr";
import { daemon, projects } from "../api/calls";
import { useOverview } from "../api/live";
import { Field } from "../ui/Field";
import { useSettled } from "../ui/useSettled";
import { useSuggestions } from "../ui/useSuggestions";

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

export function FolderField({ place, change }: Props) {
  const { folder } = place;
  const known = Object.values(useOverview((overview) => overview.projects)).map(({ path }) => path);
  const below = useSWR(["folders", folder], () => daemon.folders(folder), { keepPreviousData: true });
  const isKnown = known.includes(folder);
  const { list, field } = useSuggestions({
    label: "Folders",
    query: folder,
    suggestions: [
      ...known
        .filter((path) => isKnown || path.includes(folder))
        .map((value) => ({ value, hint: "project" })),
      ...(below.error ? [] : (below.data ?? []))
        .filter(({ path }) => !known.includes(path))
        .map(({ path, repository }) =>
          repository ? { value: path, hint: "repository" } : { value: `${path}/` },
        ),
    ].filter(({ value }) => value !== folder),
    pick: (folder) => change({ ...place, folder }),
    goesOn: (folder) => folder.endsWith("/"),
  });
  return (
    <Field
      {...field}
      label="Folder"
      placeholder="A git repository, such as ~/code/shop"
      required
      value={folder}
      onChange={(event) => change({ ...place, folder: event.target.value })}
    >
      {list}
    </Field>
  );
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

  const branch = useSuggestions({
    label: "Branches",
    query: place.branch,
    suggestions: matching(place.branch),
    pick: (branch) => change({ ...place, branch }),
  });
  const base = useSuggestions({
    label: "Bases",
    query: place.base,
    suggestions: matching(place.base),
    pick: (base) => change({ ...place, base }),
  });
  const starts = isNew(place.branch, branches);

  return (
    <div className="launch-branch">
      <Field
        {...branch.field}
        label="Branch"
        placeholder="None: work in the folder itself"
        autoFocus={autoFocus}
        value={place.branch}
        onChange={(event) => change({ ...place, branch: event.target.value })}
      >
        {branch.list}
      </Field>
      <Field
        {...base.field}
        label="Start it from"
        placeholder={branches.find((branch) => branch.default)?.name ?? "The default branch"}
        disabled={!starts}
        value={starts ? place.base : ""}
        onChange={(event) => change({ ...place, base: event.target.value })}
      >
        {base.list}
      </Field>
    </div>
  );
}
