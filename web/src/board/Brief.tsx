import { Pencil } from "lucide-react";
import { type Board, board } from "../api/board";
import { useOverview } from "../api/live";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { EditDialog } from "../ui/EditDialog";
import { Choice, Field, TextField } from "../ui/Field";
import type { Fields } from "../ui/form";
import { type BoardProps, Panel } from "./parts";

/** What every agent of the project is told at launch. */
export function Brief({ project }: BoardProps) {
  const settings = useOverview((overview) => overview.boards?.[project]);
  const edit = () => openDialog(<BriefForm project={project} settings={settings} />);
  return (
    <Panel
      title="Goal"
      tools={<IconButton icon={Pencil} label="Edit the goal and instructions" onClick={edit} />}
    >
      {settings?.goal ? (
        <p className="clamp plain-text">{settings.goal}</p>
      ) : (
        <p className="muted">
          None yet. Every agent is given the goal and your standing instructions at launch.
        </p>
      )}
      {settings?.instructions && <p className="clamp plain-text muted small">{settings.instructions}</p>}
    </Panel>
  );
}

const blank = { version: 0, goal: "", instructions: "", fallback_activity: "" };

const fieldsOf = ({ goal, instructions, fallback_activity }: typeof blank) => ({
  goal,
  instructions,
  fallback_activity,
});

function BriefForm({ project, settings }: BoardProps & { settings?: Board }) {
  const ticked = (box?: string) => (box === undefined ? undefined : box !== "");
  const save = ({ validation, capture, merge, ...texts }: Fields, expected_version: number) =>
    board.change(project, {
      ...texts,
      validation: ticked(validation),
      capture_page: ticked(capture),
      merge_context: ticked(merge),
      expected_version,
    });
  return (
    <EditDialog title="Goal and instructions" item={settings ?? blank} fields={fieldsOf} save={save}>
      <TextField label="Goal" name="goal" rows={2} defaultValue={settings?.goal} />
      <TextField
        label="Standing instructions"
        name="instructions"
        rows={5}
        defaultValue={settings?.instructions}
      />
      <Field
        label="What an agent does when there is no task"
        name="fallback_activity"
        placeholder="Nothing"
        defaultValue={settings?.fallback_activity}
      />
      <div className="stack tight">
        <Choice
          name="validation"
          defaultChecked={settings?.validation}
          label="Review finished tasks"
          hint="A task is done only when you or a different agent accept it."
        />
        <Choice
          name="capture"
          defaultChecked={settings?.capture_page}
          label="Keep the dev server's page with each handoff"
        />
        <Choice
          name="merge"
          defaultChecked={settings?.merge_context}
          label="Merge a handoff's old and new context"
          hint="An agent does it after each save, which costs tokens."
        />
      </div>
    </EditDialog>
  );
}
