import { ChevronRight, ListTodo } from "lucide-react";
import { Link } from "wouter";
import { useOverview } from "../api/live";
import { plural } from "../ui/format";
import { Section } from "../ui/Page";
import { callsForUser } from "./groups";
import "../ui/data.css";

/** On the home page: the projects whose board has something for the user. */
export default function HomeBoards() {
  const projects = useOverview((overview) => overview.projects);
  const tasks = Object.values(useOverview((overview) => overview.tasks) ?? {});
  const notes = Object.values(useOverview((overview) => overview.notes) ?? {}).filter(callsForUser);

  const rows = Object.values(projects).flatMap(({ id, name }) => {
    const count = (items: { project_id: string }[]) =>
      items.filter(({ project_id }) => project_id === id).length;
    const review = count(tasks.filter(({ status }) => status === "review"));
    const failed = count(tasks.filter(({ status }) => status === "failed"));
    const calling = count(notes);
    const facts = [
      review && `${plural(review, "task")} to review`,
      failed && plural(failed, "failed task"),
      calling && `${plural(calling, "note")} for you`,
    ].filter(Boolean);
    const href = `/projects/${id}/board${review || failed ? "" : "/notes"}`;
    return facts.length > 0 ? { name, href, text: facts.join(" · ") } : [];
  });
  if (rows.length === 0) return null;

  return (
    <Section title="On the board">
      <ul className="card rows">
        {rows.map(({ name, href, text }) => (
          <li key={href}>
            <Link className="list-row" href={href}>
              <ListTodo />
              <strong className="truncate">{name}</strong>
              <span className="grow">{text}</span>
              <ChevronRight />
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}
