import { CircleAlert, CircleCheck, RefreshCw } from "lucide-react";
import useSWR from "swr";
import { useOverview } from "../api/live";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Explained } from "../ui/Explained";
import { Failure } from "../ui/Failure";
import { plural } from "../ui/format";
import { messageOf } from "../ui/toast";
import { places } from "./places";
import "../report/report.css";

const kinds = {
  host: "This machine, with all that you can reach",
  sandbox: "This machine, confined to a worktree",
  ssh: "Another machine, over SSH",
  kubernetes: "A pod in a cluster",
};

/** Where work can run, and why a place is not ready. */
export default function PlaceList() {
  const { data, error, isValidating, mutate } = useSWR("places", places.list);
  const sessions = Object.values(useOverview((overview) => overview.sessions));
  return (
    <Dialog title="Places" className="wide">
      <Failure error={error} />
      {data && (
        <ul className="card rows" aria-label="Places">
          {data.map(({ name, kind, ready, reason }) => {
            const working = sessions.filter(
              ({ place, status }) => place === name && status === "running",
            ).length;
            return (
              <li key={name} className="work-row" aria-label={name}>
                {ready ? <CircleCheck className="good" /> : <CircleAlert className="warn" />}
                <div className="work-text">
                  <div className="row">
                    <strong className="grow">{name}</strong>
                    <span className={ready ? "badge good" : "badge warn"}>
                      {ready ? "ready" : "not ready"}
                    </span>
                  </div>
                  <div className="facts muted small">
                    <span>{kinds[kind]}</span>
                    {working > 0 && <span>{plural(working, "agent")} at work</span>}
                  </div>
                  {!ready && (
                    <p className="plain-text small">
                      <Explained text={messageOf(reason)} />
                    </p>
                  )}
                </div>
              </li>
            );
          })}
        </ul>
      )}
      <div className="dialog-actions row wrap">
        <p className="grow muted small" role="status">
          {isValidating ? "Asking each place…" : "Add others under [places] in config.toml."}
        </p>
        <Button icon={RefreshCw} onClick={() => mutate()}>
          Ask again
        </Button>
      </div>
    </Dialog>
  );
}
