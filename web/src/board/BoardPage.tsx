import { CircleDot, Plus } from "lucide-react";
import { useParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useBoard } from "../api/board";
import type { Project } from "../api/types";
import { useCommands } from "../app/commands";
import { projectPage } from "../projects/ProjectPage";
import { ImportIssues } from "../pulls/issues";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Page } from "../ui/Page";
import { Segments } from "../ui/Select";
import { Brief } from "./Brief";
import { Deployment } from "./Deployment";
import { callsForUser } from "./groups";
import { Handoffs } from "./Handoffs";
import { NoteForm } from "./NoteForm";
import { Notes } from "./Notes";
import { QueueCard } from "./Queue";
import { QuickAdd } from "./QuickAdd";
import { TaskForm } from "./TaskForm";
import { Tasks } from "./Tasks";
import { Team } from "./Team";
import "./board.css";

/** /projects/ID/board[/notes|/handoffs] */
export default projectPage(function Board({ project: { id, name } }: { project: Project }) {
  const { view = "" } = useParams();
  const calling = useBoard("notes", id).filter(callsForUser).length;
  const views = [
    { value: "", label: "Tasks", View: Tasks },
    { value: "notes", label: calling ? `Notes · ${calling} for you` : "Notes", View: Notes },
    { value: "handoffs", label: "Handoffs", View: Handoffs },
  ] as const;
  const { value, View } = views.find(({ value }) => value === view) ?? views[0];

  const task = { label: "New task", icon: Plus, run: () => openDialog(<TaskForm project={id} />) };
  const note = { label: "New note", icon: Plus, run: () => openDialog(<NoteForm project={id} />) };
  const issues = {
    label: "Import issues",
    icon: CircleDot,
    run: () => openDialog(<ImportIssues project={id} />),
  };
  useCommands([task, note, issues]);
  const { label, run } = value === "notes" ? note : task;

  return (
    <Page
      title={`${name} / Board`}
      actions={
        <>
          <Button variant="quiet" aria-label={issues.label} onClick={issues.run}>
            <span>
              Import<span className="wide-only"> issues</span>
            </span>
          </Button>
          <Button icon={Plus} onClick={run}>
            {label}
          </Button>
        </>
      }
    >
      <div className="board stack with-links">
        <div className="board-panels tiles">
          <QueueCard project={id} />
          <Brief project={id} />
        </div>
        <div className="board-views wrap row">
          <Segments
            label="View"
            options={[...views]}
            value={value}
            onChange={(to) => navigate(`/projects/${id}/board${to && `/${to}`}`)}
          />
          {View === Tasks && <QuickAdd project={id} />}
        </div>
        <View project={id} />
        <div className="board-panels tiles">
          <Deployment project={id} />
          <Team project={id} />
        </div>
      </div>
    </Page>
  );
});
