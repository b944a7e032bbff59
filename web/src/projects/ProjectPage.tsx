import { FolderX } from "lucide-react";
import type { ComponentType } from "react";
import { useParams } from "wouter";
import { useLiveOverview, useOverview } from "../api/live";
import type { Project } from "../api/types";
import { Empty, Loading, Page } from "../ui/Page";

/** Makes a page for an address with :project out of one that takes the project. */
export function projectPage(Content: ComponentType<{ project: Project }>): ComponentType {
  return function ProjectPage() {
    const { project: id = "" } = useParams();
    const project = useOverview((overview) => overview.projects[id]);
    const known = useLiveOverview((live) => Boolean(live.doc));
    if (project) return <Content key={id} project={project} />;
    return (
      <Page title="">
        {known ? (
          <Empty icon={FolderX} title="This project does not exist" />
        ) : (
          <Loading>Waiting for agentd…</Loading>
        )}
      </Page>
    );
  };
}
