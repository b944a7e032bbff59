import type { Project } from "../api/types";
import type { PageRoute } from "./useFeatures";

/** The links to one project's pages or, without a project, to those that belong to none. */
export function pageLinks(pages: PageRoute[], project?: Project) {
  return pages.flatMap(({ path, link }) =>
    link && path.includes(":project") === Boolean(project)
      ? [{ ...link, href: path.replace(":project", project?.id ?? "").replace(/\/:\w+\?/g, "") }]
      : [],
  );
}
