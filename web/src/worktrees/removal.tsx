import { useState } from "react";
import useSWR from "swr";
import { ApiError } from "../api/client";
import { useFresh } from "../api/fresh";
import { type Removal, type Worktree, worktrees } from "../api/review";
import { CodeBlock } from "../text/Code";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { Choice } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import { Section } from "../ui/Page";
import { messageOf, toast } from "../ui/toast";

export function Remove({ worktree, done }: { worktree: Worktree; done: () => void }) {
  const { id, branch, path, dirty, merged, ahead, missing } = worktree;
  const [needsForce, setNeedsForce] = useState(!missing && (dirty || (ahead > 0 && !merged)));
  const remove = async (field: (name: string) => string) => {
    try {
      const removal = await worktrees.remove(id, Boolean(field("force")));
      done();
      return keptBy(removal);
    } catch (error) {
      if (error instanceof ApiError && error.code !== "session_busy") setNeedsForce(true);
      throw error;
    }
  };
  return (
    <FormDialog
      title={`Remove the worktree of ${branch || "a detached HEAD"}?`}
      action="Remove"
      danger
      submit={remove}
    >
      <p className="mono muted">{path}</p>
      <p>
        The folder is deleted, with its ignored files, but for copied ones that were edited. The branch and
        its conversations stay.
      </p>
      {needsForce && (
        <Choice
          name="force"
          required
          label="Remove it anyway"
          hint="Its unmerged and uncommitted work is kept under a git ref, and you are shown how to get it back."
        />
      )}
    </FormDialog>
  );
}

/** A dialog that says what was kept of a removed worktree, if anything was. */
export function keptBy({ restore, kept_folder, kept_files }: Removal) {
  if (!restore && !kept_folder) return null;
  return (
    <Dialog title="Removed, and the work is kept" className="wide">
      <div className="stack">
        {restore && (
          <>
            <p>This command gets it back. The project's Worktrees page has it too.</p>
            <CodeBlock code={restore} />
          </>
        )}
        {kept_folder && (
          <>
            <p>{kept_files ? `This folder has ${kept_files.join(", ")}:` : "Its files were moved to:"}</p>
            <CodeBlock code={kept_folder} />
          </>
        )}
      </div>
    </Dialog>
  );
}

/** The work of a project's removed worktrees. It is read again when `signal` changes. */
export function Kept({ project, signal }: { project: string; signal: unknown }) {
  const { data = [] } = useFresh(["kept", project], () => worktrees.kept(project), signal);
  if (data.length === 0) return null;
  return (
    <Section title="Kept from removed worktrees" count={data.length}>
      <div className="stack">
        <p className="muted">Each command, run in the repository, makes a branch with that work.</p>
        {data.map(({ name, restore, folder }) => (
          <div key={name} className="stack tight">
            <CodeBlock code={restore} />
            {folder && <p className="muted small plain-text">Its files are in {folder}</p>}
          </div>
        ))}
      </div>
    </Section>
  );
}

export function Prune({ project, done }: { project: string; done: () => void }) {
  const { data, error } = useSWR(["prune", project], () => worktrees.prune(project, true), {
    dedupingInterval: 0,
  });
  const prune = async () => {
    const { removed, skipped } = await worktrees.prune(project, false);
    toast(`Removed ${plural(removed.length, "worktree")}`);
    for (const { branch, kept_folder, kept_files } of removed) {
      if (kept_files) toast(`Kept ${kept_files.join(", ")} of ${branch} in ${kept_folder}`);
    }
    for (const { branch, reason } of skipped) toast(`${branch} stays. ${messageOf(reason)}`, "bad");
    done();
  };
  return (
    <FormDialog title="Prune finished worktrees?" action="Prune" danger submit={prune}>
      <p>This removes the worktrees that hold nothing but merged work. Their branches stay.</p>
      <Failure error={error} />
      {data?.removed.length === 0 && <p className="muted">There is none at the moment.</p>}
      {data && data.removed.length > 0 && (
        <ul className="card rows">
          {data.removed.map(({ id, branch, path }) => (
            <li key={id} className="list-row">
              {branch || path}
            </li>
          ))}
        </ul>
      )}
    </FormDialog>
  );
}
