import { SlidersHorizontal } from "lucide-react";
import useSWR from "swr";
import { type Queue, queue } from "../api/board";
import { useOverview } from "../api/live";
import { useAgents } from "../api/queries";
import type { Mode } from "../api/types";
import { modes } from "../session/Pickers";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { Choice, Field } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { SelectField } from "../ui/fields";
import { plural } from "../ui/format";
import { Notice } from "../ui/Notice";
import { attempt, messageOf } from "../ui/toast";
import { type BoardProps, Panel } from "./parts";

export function QueueCard({ project }: BoardProps) {
  const live = useOverview((overview) => overview.queues?.[project]);
  // The overview has no queue that was never used.
  const { data: unused, error } = useSWR(!live && ["queue", project], () => queue.get(project));
  const now = live ?? unused;
  if (!now) return <Failure error={error} />;

  const { enabled, max_parallel, mode, held, land_into } = now;
  const tools = (
    <>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-label="Run the queue"
        aria-checked={enabled}
        onClick={() => attempt(queue.change(project, { enabled: !enabled }))}
      />
      <IconButton
        icon={SlidersHorizontal}
        label="Queue settings"
        onClick={() => openDialog(<QueueForm now={now} />)}
      />
    </>
  );
  return (
    <Panel title="Queue" tools={tools}>
      <p className="muted">
        {enabled ? "On. It runs" : "Off. When on, it runs"} {plural(max_parallel, "task")} at a time in {mode}{" "}
        mode, each on a branch of its own.{land_into && ` Each lands on ${land_into}.`}
      </p>
      {held && <Notice tone="warn">{messageOf(held)}</Notice>}
    </Panel>
  );
}

/** The installed agents, after a choice of none. One that is chosen stays, also if it is gone. */
export function useAgentOptions(none: string, chosen = "") {
  const found = (useAgents() ?? []).filter(({ found }) => found).map(({ name }) => name);
  return [...new Set(["", ...found, chosen])].map((value) => ({ value, label: value || none }));
}

function QueueForm({ now }: { now: Queue }) {
  const agents = useAgentOptions("None", now.fallback_agent);
  const workers = useAgentOptions("Default", now.agent);
  const reviewers = useAgentOptions("None", now.reviewer);
  const save = (field: (name: string) => string) =>
    queue.change(now.project_id, {
      max_parallel: Number(field("parallel")),
      mode: field("mode") as Mode,
      agent: field("agent"),
      model: field("model").trim(),
      land_into: field("land_into").trim(),
      reviewer: field("reviewer"),
      turn_retries: Number(field("turn_retries")),
      check_retries: Number(field("retries")),
      check_timeout_minutes: Number(field("timeout")),
      resume_after_limit: Boolean(field("resume")),
      fallback_agent: field("fallback"),
    });
  const count = { type: "number", min: 0, required: true };
  return (
    <FormDialog title="Queue settings" action="Save" submit={save}>
      <div className="fields">
        <Field {...count} min={1} label="Tasks at a time" name="parallel" defaultValue={now.max_parallel} />
        <SelectField label="Mode" name="mode" options={modes} defaultValue={now.mode} />
      </div>
      <div className="fields">
        <SelectField label="Agent" name="agent" options={workers} defaultValue={now.agent} />
        <Field label="Model" name="model" placeholder="The agent's default" defaultValue={now.model} />
      </div>
      <div className="fields">
        <Field
          label="Land each task on"
          name="land_into"
          placeholder="No branch"
          defaultValue={now.land_into}
        />
        <SelectField
          label="Reviewer, with validation on"
          name="reviewer"
          options={reviewers}
          defaultValue={now.reviewer}
        />
      </div>
      <Field
        {...count}
        label="Retries of a failed turn"
        name="turn_retries"
        defaultValue={now.turn_retries}
      />
      <div className="fields">
        <Field {...count} label="Retries of a failed check" name="retries" defaultValue={now.check_retries} />
        <Field
          {...count}
          step="any"
          label="Minutes a check may take"
          name="timeout"
          defaultValue={now.check_timeout_minutes}
        />
      </div>
      <SelectField
        label="At a usage limit, move to this agent"
        name="fallback"
        options={agents}
        defaultValue={now.fallback_agent}
      />
      <Choice
        name="resume"
        defaultChecked={now.resume_after_limit}
        label="Resume when a usage limit resets"
      />
    </FormDialog>
  );
}
