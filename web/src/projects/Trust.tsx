import useSWR from "swr";
import { projects } from "../api/calls";
import { useOverview } from "../api/live";
import type { Project } from "../api/types";
import { CodeBlock } from "../text/Code";
import { reveal } from "../text/reveal";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { FormDialog } from "../ui/FormDialog";

/** What trusting a project would let run, and a way to trust exactly what was shown. */
export function useTrust(project: Project) {
  const { data, error, mutate } = useSWR(["commands", project.id], () => projects.commands(project.id));
  const { copy = [], setup, teardown, check, dev } = data ?? {};
  const asked = Object.entries({ copy: copy.join(" "), setup, teardown, check, dev }).filter(
    ([, value]) => value,
  );
  const explanation = (
    <>
      <p className="mono muted">{project.path}</p>
      <p>
        A repository can name commands to run on this machine: an agent's hooks and MCP servers, git hooks,
        set-up scripts. None of them runs until you trust it. Agents work in it either way.
      </p>
      <Failure error={error} retry={() => mutate()} />
      {asked.length > 0 && (
        <CodeBlock code={reveal(asked.map(([key, value]) => `${key}: ${value}`).join("\n"))} />
      )}
    </>
  );
  const answer = (trusted: boolean) =>
    projects
      .change(project.id, { trusted, fingerprint: trusted ? data?.fingerprint : undefined })
      .finally(() => mutate());
  return { explanation, answer };
}

export function TrustDialog({ project, done }: { project: Project; done?: () => void }) {
  const { explanation, answer } = useTrust(project);
  return (
    <FormDialog title={`Trust ${project.name}?`} action="Trust" submit={() => answer(true).then(done)}>
      {explanation}
    </FormDialog>
  );
}

export function TrustButton({ project: id, done }: { project: string; done?: () => void }) {
  const project = useOverview((overview) => overview.projects[id]);
  return (
    project && (
      <Button onClick={() => openDialog(<TrustDialog project={project} done={done} />)}>
        Review and trust…
      </Button>
    )
  );
}
