import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { usePull } from "../api/pulls";
import { review, type Worktree } from "../api/review";
import { useMergeRun } from "../api/runs";
import type { Schemas, Session } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Radios, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural, some } from "../ui/format";
import { Notice } from "../ui/Notice";
import { messageOf, toast } from "../ui/toast";
import { useProjectCommands } from "../worktrees/queries";
import { RunOutput } from "../worktrees/RunOutput";
import { keptBy } from "../worktrees/removal";
import { refusalsOf } from "./Refusal";

interface Props {
  session: Session;
  worktree: Worktree;
}

type Strategy = Schemas["MergeResult"]["strategy"];

const newFiles = (paths: string[]) => `Committed ${plural(paths.length, "new file")}: ${some(paths, 10)}`;

function CommitOwn({ worktree: { dirty, managed } }: Pick<Props, "worktree">) {
  return (
    dirty &&
    !managed && (
      <Choice
        name="commit"
        label="Commit the uncommitted work"
        hint="The checkout is yours, so some of it may be too"
      />
    )
  );
}

function report(outcome: string, warnings: string[], added: string[] = []) {
  toast(outcome);
  if (added.length) toast(newFiles(added));
  for (const warning of warnings) toast(messageOf(warning), "bad");
}

export function Merge({ session, worktree }: Props) {
  const { branch, base, managed } = worktree;
  const check = useProjectCommands(session)?.check;
  const run = useMergeRun(session);
  const merge = async (field: (name: string) => string, signal: AbortSignal) => {
    const { up_to_date, checked, new_files, removal, warnings } = await review.merge(
      session.id,
      {
        strategy: field("strategy") as Strategy,
        message: field("message"),
        commit: Boolean(field("commit")),
        skip_check: Boolean(check) && !field("check"),
        archive: Boolean(field("archive")),
        remove_worktree: Boolean(field("remove")),
        delete_branch: Boolean(field("delete")),
      },
      signal,
    );
    const merged = `Merged ${branch} into ${base}${checked ? ", after the check passed" : ""}`;
    report(up_to_date ? `${base} already has all of this work` : merged, warnings, new_files);
    return removal && keptBy(removal);
  };
  const strategies = [
    { value: "merge", label: "Merge", hint: "Keeps the branch's commits" },
    { value: "squash", label: "Squash", hint: `Adds one commit to ${base}` },
    { value: "rebase", label: "Rebase", hint: `Replays each commit on ${base}` },
  ];
  return (
    <FormDialog
      wide
      title={`Merge ${branch} into ${base}`}
      action="Merge"
      submit={merge}
      explain={refusalsOf(session)}
    >
      <div className="tiles">
        <Radios label="Strategy" name="strategy" options={strategies} />
        <div className="stack tight">
          {check && (
            <Choice name="check" defaultChecked label="Run the check first" hint={<code>{check}</code>} />
          )}
          <Choice name="archive" label="Archive the session" hint="It stays in the history" />
          {managed && <Choice name="remove" label="Remove the worktree" hint="The branch stays" />}
          {managed && <Choice name="delete" label="Delete the branch" hint="Its worktree goes too" />}
        </div>
      </div>
      <CommitOwn worktree={worktree} />
      <Field
        label="Message, for uncommitted work and for a squash"
        name="message"
        placeholder="The messages of the branch's commits, or the session's title"
      />
      {run && <RunOutput key={run.started_at} run={run} preview={10} boxed />}
    </FormDialog>
  );
}

export function Update({ session, worktree: { branch, base } }: Props) {
  const update = async (field: (name: string) => string, signal: AbortSignal) => {
    const strategy = field("strategy") as Exclude<Strategy, "squash">;
    const { commits, warnings } = await review.update(session.id, { strategy }, signal);
    report(
      commits ? `Took in ${plural(commits, "commit")} from ${base}` : `${branch} is up to date`,
      warnings,
    );
  };
  const strategies = [
    { value: "merge", label: "Merge", hint: `Merges ${base} into this branch` },
    { value: "rebase", label: "Rebase", hint: `Rewrites this branch's commits on top of ${base}` },
  ];
  return (
    <FormDialog title={`Update from ${base}`} action="Update" submit={update} explain={refusalsOf(session)}>
      <p>The remote is fetched first. Uncommitted work stays as it is, and a conflict changes nothing.</p>
      <Radios label="Strategy" name="strategy" options={strategies} />
    </FormDialog>
  );
}

export function Push({ session, worktree }: Props) {
  const { branch, base, dirty } = worktree;
  const pull = usePull(session.project_id, branch);
  const [wanted, setProposing] = useState(branch !== base);
  const proposed = pull?.state === "open";
  const proposing = wanted && !proposed;
  const push = async (field: (name: string) => string, signal: AbortSignal) => {
    const pushed = await review.push(
      session.id,
      {
        message: field("message"),
        commit: Boolean(field("commit")),
        force: Boolean(field("force")),
        pull_request: proposing,
        follow: Boolean(field("follow")),
        title: field("title"),
        body: field("body"),
        draft: Boolean(field("draft")),
      },
      signal,
    );
    if (pushed.url) return <Pushed {...pushed} />;
    report(`Pushed ${branch} to ${pushed.remote}`, pushed.warnings, pushed.new_files);
  };
  return (
    <FormDialog title={`Push ${branch}`} action="Push" submit={push} explain={refusalsOf(session)}>
      <CommitOwn worktree={worktree} />
      {dirty && (
        <Field label="Message for the uncommitted work" name="message" defaultValue={session.title} />
      )}
      {proposed && <p className="muted">This updates pull request #{pull.number}.</p>}
      {branch !== base && !proposed && (
        <Choice
          checked={proposing}
          onChange={(event) => setProposing(event.target.checked)}
          label={`Open a pull request into ${base}`}
          hint="Without a log-in to the forge, you get the address."
        />
      )}
      {proposing && (
        <>
          <Field label="Title" name="title" placeholder="That of its task or session" />
          <TextField
            label="Description"
            name="body"
            placeholder="Its task, and the subjects of the commits"
          />
          <Choice
            name="follow"
            label="Follow it"
            hint="Failed checks and conflicts go to the agent, whose fixes are checked and pushed."
          />
        </>
      )}
      <div className="fields">
        {proposing && <Choice name="draft" label="As a draft" />}
        <Choice name="force" label="Force, after a rebase" />
      </div>
    </FormDialog>
  );
}

function Pushed({ branch, remote, url = "", opened, warnings, new_files }: Schemas["PushResult"]) {
  return (
    <Dialog title={`Pushed ${branch} to ${remote}`}>
      <div className="stack">
        {warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {messageOf(warning)}
          </Notice>
        ))}
        {new_files.length > 0 && <p>{newFiles(new_files)}</p>}
        <p className="mono muted">{url}</p>
        {/^https?:/.test(url) && (
          <div className="dialog-actions row wrap">
            <a className="button primary" href={url} target="_blank" rel="noreferrer">
              <ExternalLink />
              {opened ? "View the pull request" : "Open a pull request"}
            </a>
          </div>
        )}
      </div>
    </Dialog>
  );
}
