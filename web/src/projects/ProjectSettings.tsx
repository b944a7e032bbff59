import { projects } from "../api/calls";
import type { Project } from "../api/types";
import { closeDialog, openDialog } from "../ui/Dialog";
import { Choice } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

export function ProjectSettings({ project }: { project: Project }) {
  const save = (field: (name: string) => string) => {
    const trusted = field("trusted") === "on";
    // Saying "trusted" again would also vouch for commands that have changed since.
    return projects.change(project.id, {
      trusted: trusted === project.trusted ? undefined : trusted,
      network: field("network") === "on",
    });
  };
  return (
    <FormDialog title={project.name} action="Save" submit={save}>
      <p className="mono muted">{project.path}</p>
      <Choice
        name="trusted"
        defaultChecked={project.trusted}
        label="Trust this repository"
        hint="Its hooks, MCP servers, allow-lists and set-up commands take effect."
      />
      <Choice
        name="network"
        defaultChecked={project.network}
        label="Let sandboxed agents use the network"
        hint="For installing packages or pushing without asking each time."
      />
      <p>
        <button
          type="button"
          className="link"
          onClick={() => {
            closeDialog();
            openDialog(<RemoveProject project={project} />);
          }}
        >
          Remove from agentd…
        </button>
      </p>
    </FormDialog>
  );
}

function RemoveProject({ project }: { project: Project }) {
  return (
    <FormDialog
      title={`Remove ${project.name}?`}
      action="Remove"
      danger
      submit={() => projects.remove(project.id)}
    >
      <p>agentd forgets this project. Its files and conversations stay.</p>
    </FormDialog>
  );
}
