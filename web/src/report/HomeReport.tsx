import { useOverview } from "../api/live";
import { ProjectReport } from "./ProjectReport";

/** On the home page: the report of each project that has one. */
export default function HomeReport() {
  const projects = Object.values(useOverview((overview) => overview.projects));
  return projects.map((project) => (
    <ProjectReport key={project.id} project={project} named={projects.length > 1} />
  ));
}
