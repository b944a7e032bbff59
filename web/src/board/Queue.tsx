import { Bot, Box, GitMerge, ShieldCheck, SlidersHorizontal } from "lucide-react";
import useSWR from "swr";
import { Link } from "wouter";
import { type Queue, queue } from "../api/board";
import { grants } from "../api/calls";
import { useOverview } from "../api/live";
import { NeedActions } from "../needs/NeedActions";
import { usePlaces } from "../places/places";
import { showPlaces } from "../places/showPlaces";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { withoutAdvice } from "../ui/Explained";
import { Failure } from "../ui/Failure";
import { plural } from "../ui/format";
import { Notice } from "../ui/Notice";
import { attempt, messageOf } from "../ui/toast";
import { type BoardProps, Panel } from "./parts";
import { QueueForm } from "./QueueForm";

/** The queue's switch, and all that is worth knowing before it is left alone for a night. */
export function QueueCard({ project }: BoardProps) {
  const live = useOverview((overview) => overview.queues?.[project]);
  // The overview has no queue that was never used.
  const { data: unused, error } = useSWR(!live && ["queue", project], () => queue.get(project));
  const now = live ?? unused;
  if (!now) return <Failure error={error} />;

  const { enabled, max_parallel, mode, held, need, land_into, pull_requests } = now;
  const tools = (
    <>
      <span className="muted">{standing(now)}</span>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-label="Run the queue"
        aria-checked={enabled}
        onClick={() => attempt(queue.change(project, { enabled: !enabled }))}
      />
      <Button
        variant="quiet"
        icon={SlidersHorizontal}
        aria-label="Queue settings"
        onClick={() => openDialog(<QueueForm now={now} />)}
      >
        Settings
      </Button>
    </>
  );
  return (
    <Panel title="Queue" tools={tools}>
      <div className="facts queue-facts">
        <span className="row">
          <Bot />
          {max_parallel} at a time, {now.unattended ? "unattended" : `in ${mode} mode`}
        </span>
        <Place name={now.place} />
        <span className="row">
          <GitMerge />
          <span className="truncate">
            {land_into
              ? `Each lands on ${land_into}`
              : pull_requests
                ? "Each gets a pull request"
                : "You land them"}
          </span>
        </span>
        {(mode === "ask" || mode === "edit") && <Grants project={project} />}
      </div>
      {held && (
        <Notice tone="warn" actions={<NeedActions of={{ need, project_id: project }} />}>
          {messageOf(need ? withoutAdvice(held) : held)}
        </Notice>
      )}
    </Panel>
  );
}

function standing({ enabled, resting, held }: Queue): string {
  if (!enabled) return resting ? "Off" : "Off, and finishing";
  return resting ? (held ? "Held" : "On, at rest") : "On, at work";
}

function Place({ name }: { name: string }) {
  const unready = usePlaces(name !== "" && name !== "host")?.some(
    (place) => place.name === name && !place.ready,
  );
  return (
    <button type="button" className={unready ? "row fact-link warn" : "row link"} onClick={showPlaces}>
      <Box />
      {name ? `In ${name}${unready ? ", which is not ready" : ""}` : "In the default place"}
    </button>
  );
}

/** In a mode that asks, what is not granted waits for the user. */
function Grants({ project }: BoardProps) {
  const { data } = useSWR(["grants", project], () => grants.list(project));
  const count = data?.filter(({ session_id }) => !session_id).length;
  return (
    count !== undefined && (
      <Link className="row link" href={`/projects/${project}/grants`}>
        <ShieldCheck />
        {count ? plural(count, "grant") : "No grants: commands wait for you"}
      </Link>
    )
  );
}
