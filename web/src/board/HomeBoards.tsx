import { ChevronRight, ListTodo } from "lucide-react";
import { Link } from "wouter";
import { useOverview } from "../api/live";
import { plural } from "../ui/format";
import { Section } from "../ui/Page";
import { callsForUser } from "./groups";
import "../ui/data.css";

/** On the home page: the projects whose board has a note for the user. */
export default function HomeBoards() {
  const projects = useOverview((overview) => overview.projects);
  const notes = Object.values(useOverview((overview) => overview.notes) ?? {}).filter(callsForUser);

  const rows = Object.values(projects).flatMap(({ id, name }) => {
    const calling = notes.filter(({ project_id }) => project_id === id).length;
    const text = `${plural(calling, "note")} for you`;
    return calling > 0 ? { name, href: `/projects/${id}/board/notes`, text } : [];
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
