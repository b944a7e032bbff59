import { useState } from "react";
import { tasks } from "../api/board";
import { useOverview } from "../api/live";
import { hasFailed, type Need } from "../api/needs";
import { useReport } from "../api/report";
import { ItemRow, keyOf } from "../report/ItemRow";
import { Button } from "../ui/Button";
import { StatusIcon } from "../ui/Status";
import { NeedActions } from "./NeedActions";

const SHOWN = 12;

/** What needs the user apart from requests, each with its buttons. */
export default function NeedList({ needs }: { needs: Need[] }) {
  const [whole, setWhole] = useState(false);
  return (
    <ul className="card rows work" aria-label="Waiting for you">
      {(whole ? needs : needs.slice(0, SHOWN)).map((need) => (
        <NeedRow key={`${need.project_id} ${keyOf(need)}`} need={need} />
      ))}
      {!whole && needs.length > SHOWN && (
        <li className="work-row">
          <Button onClick={() => setWhole(true)}>Show the other {needs.length - SHOWN}</Button>
        </li>
      )}
    </ul>
  );
}

function NeedRow({ need }: { need: Need }) {
  const { project_id } = need;
  const name = useOverview(({ projects }) => Object.keys(projects).length > 1 && projects[project_id]?.name);
  const { check, diff, cost_usd } = useReport(project_id).find((item) => keyOf(item) === keyOf(need)) ?? {};
  return (
    <ItemRow
      item={{ ...need, check, diff, cost_usd }}
      project={project_id}
      mark={<StatusIcon status={hasFailed(need) ? "error" : "waiting"} />}
      label={name || undefined}
    >
      <NeedActions of={need} />
      {need.need === "retry" && (
        <Button variant="quiet" onClick={() => tasks.change(need.task_id ?? "", { status: "cancelled" })}>
          Cancel the task
        </Button>
      )}
    </ItemRow>
  );
}
