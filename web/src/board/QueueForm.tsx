import type { ComponentProps } from "react";
import { type Queue, queue } from "../api/board";
import { useAgents } from "../api/queries";
import type { Mode } from "../api/types";
import { usePlaces } from "../places/places";
import { showPlaces } from "../places/showPlaces";
import { modes } from "../session/Pickers";
import { Choice, Field, SelectField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/format";
import "./board.css";

interface AgentProps {
  label: string;
  name: string;
  /** It stays among the options, also if it is gone. */
  chosen?: string;
  /** The label of no agent. */
  none?: string;
}

export function AgentField({ chosen = "", none = "None", ...field }: AgentProps) {
  const found = (useAgents() ?? []).filter(({ found }) => found).map(({ name }) => name);
  const options = [...new Set(["", ...found, chosen])].map((value) => ({ value, label: value || none }));
  return <SelectField {...field} options={options} defaultValue={chosen} />;
}

const Count = (props: ComponentProps<typeof Field>) => <Field type="number" min={0} required {...props} />;

export function QueueForm({ now }: { now: Queue }) {
  const save = (field: (name: string) => string) => {
    const settings = {
      max_parallel: Number(field("parallel")),
      mode: field("unattended") ? now.mode : (field("mode") as Mode),
      place: field("place"),
      unattended: Boolean(field("unattended")),
      agent: field("agent"),
      model: field("model").trim(),
      land_into: field("way") === "land" ? field("land_into").trim() : "",
      pull_requests: field("way") === "propose",
      follow: Boolean(field("follow")),
      stack: Boolean(field("stack")),
      reviewer: field("reviewer"),
      turn_retries: Number(field("turn_retries")),
      check_retries: Number(field("retries")),
      check_timeout_minutes: Number(field("timeout")),
      resume_after_limit: Boolean(field("resume")),
      fallback_agent: field("fallback"),
    };
    if (field("way") === "land" && !settings.land_into)
      throw new Error("Name the branch that tasks land on.");
    // What was not touched is not sent, since it may have been changed elsewhere meanwhile.
    const changed = Object.entries(settings).filter(([name, value]) => value !== now[name as keyof Queue]);
    return queue.change(now.project_id, Object.fromEntries(changed));
  };
  return (
    <FormDialog wide title="Queue settings" subject={now.project_id} action="Save" submit={save}>
      <div className="fields">
        <Count min={1} label="Tasks at a time" name="parallel" defaultValue={now.max_parallel} />
        <AgentField label="Agent" name="agent" none="Default" chosen={now.agent} />
        <Field label="Model" name="model" placeholder="Its default" defaultValue={now.model} />
      </div>
      <Where now={now} />
      <WhenDone now={now} />
      <details className="form-part">
        <summary>Reviewer, retries and limits</summary>
        <div className="stack">
          <div className="fields">
            <AgentField label="Reviewer, if tasks are reviewed" name="reviewer" chosen={now.reviewer} />
            <AgentField label="At a usage limit, move to" name="fallback" chosen={now.fallback_agent} />
          </div>
          <div className="fields">
            <Count label="Retries of a failed turn" name="turn_retries" defaultValue={now.turn_retries} />
            <Count label="Retries of a failed check" name="retries" defaultValue={now.check_retries} />
            <Count
              step="any"
              label="Minutes a check may take"
              name="timeout"
              defaultValue={now.check_timeout_minutes}
            />
          </div>
          <Choice
            name="resume"
            defaultChecked={now.resume_after_limit}
            label="Resume when a usage limit resets"
          />
        </div>
      </details>
    </FormDialog>
  );
}

function Where({ now }: { now: Queue }) {
  const all = usePlaces() ?? [];
  const unready = all.filter(({ ready }) => !ready).map(({ name }) => name);
  const options = [...new Set(["", now.place, ...all.map(({ name }) => name)])].map((value) => ({
    value,
    label: unready.includes(value) ? `${value} (not ready)` : value || "Default",
  }));
  return (
    <fieldset className="form-part stack tight">
      <legend>Where tasks run, and how freely</legend>
      <div className="fields">
        <SelectField label="Place" name="place" options={options} defaultValue={now.place} />
        <SelectField
          label="Mode"
          name="mode"
          options={modes}
          defaultValue={now.unattended ? "edit" : now.mode}
        />
      </div>
      {unready.length > 0 && (
        <button type="button" className="link small" onClick={showPlaces}>
          See why {plural(unready.length, "place is", "places are")} not ready
        </button>
      )}
      <Choice
        name="unattended"
        defaultChecked={now.unattended}
        label="Unattended"
        hint="Agents work in full mode, in the sandbox or the place above, and nothing waits for an answer. The report lists what they decided."
      />
    </fieldset>
  );
}

function WhenDone({ now }: { now: Queue }) {
  const way = now.land_into ? "land" : now.pull_requests ? "propose" : "keep";
  const radio = (value: string) => ({ type: "radio", name: "way", value, defaultChecked: way === value });
  return (
    <fieldset className="form-part stack tight">
      <legend>When a task is done</legend>
      <Choice
        {...radio("keep")}
        label="Leave it on its branch"
        hint="You land it from the board or the report."
      />
      <Choice {...radio("land")} label="Land it" hint="The branch moves only to files that pass the check." />
      <Field
        label="Land each task on"
        name="land_into"
        placeholder="A branch, made if it is missing"
        defaultValue={now.land_into}
      />
      <Choice
        {...radio("propose")}
        label="Open a pull request"
        hint="It has landed once someone merges that."
      />
      <div className="fields">
        <Choice name="follow" defaultChecked={now.follow} label="Its agent mends what fails there" />
        <Choice name="stack" defaultChecked={now.stack} label="Dependants start before the merge" />
      </div>
    </fieldset>
  );
}
