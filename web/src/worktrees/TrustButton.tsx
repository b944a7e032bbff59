import { useOverview } from "../api/live";
import { TrustDialog } from "../projects/Trust";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";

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
