import type { Project } from "../api/types";
import { pages } from "./features";

/** The links to one project's pages or, without a project, to those that belong to none. */
export function pageLinks(project?: Project) {
  return pages.flatMap(({ path, link }) =>
    link && path.includes(":project") === Boolean(project)
      ? [{ ...link, href: path.replace(":project", project?.id ?? "").replace(/\/:\w+\?/g, "") }]
      : [],
  );
}
