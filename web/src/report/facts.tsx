import useSWR from "swr";
import { Link } from "wouter";
import { useOverview } from "../api/live";
import { checks, type ReportItem } from "../api/report";
import { PlaceBadge } from "../places/PlaceBadge";
import { sessionPath } from "../session/sessions";
import { Output } from "../text/Output";
import { Dialog, openDialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { cost, plural } from "../ui/format";

/** What was measured of a piece of work: its check, the size of its diff and its cost. */
export function Measures({ item: { check, diff, cost_usd, session_id, commit } }: { item: ReportItem }) {
  const size =
    diff && diff.files > 0 && `${plural(diff.files, "file")} +${diff.additions} −${diff.deletions}`;
  return (
    <>
      {check && (
        <button
          type="button"
          className={`fact-link ${check.flaky ? "warn" : check.passed ? "" : "bad"}`}
          title="Show its output"
          onClick={() => openDialog(<CheckLog id={check.id} />)}
        >
          check {check.flaky ? "flaky" : check.passed ? "passed" : "failed"}
        </button>
      )}
      {size &&
        (session_id && !commit ? (
          <Link
            className="fact-link figure"
            title="Show the changes"
            href={sessionPath(session_id, "changes")}
          >
            {size}
          </Link>
        ) : (
          <span className="figure">{size}</span>
        ))}
      {cost_usd !== undefined && <span className="figure">{cost(cost_usd)}</span>}
    </>
  );
}

/** Where a session's work runs, unless that is this machine. */
export function SessionPlace({ id = "" }: { id?: string }) {
  return <PlaceBadge place={useOverview(({ sessions }) => sessions[id]?.place) ?? ""} />;
}

/** The lines that tell of a failure, and the last page of the log. */
async function readCheck(id: string) {
  const [check, first] = await Promise.all([checks.get(id), checks.log(id, 0)]);
  const whole = first.next >= first.size;
  return { ...check, whole, end: whole ? first.text : (await checks.log(id, first.size - first.next)).text };
}

function CheckLog({ id }: { id: string }) {
  const { data, error } = useSWR(["check", id], () => readCheck(id));
  const output = (text: string) => <Output text={text || "No output."} preview={30} boxed />;
  return (
    <Dialog title="The check's output" className="wide">
      <Failure error={error} />
      {data && (
        <>
          <p className="mono muted plain-text">{data.command}</p>
          {!data.whole && data.failure && output(data.failure)}
          {!data.whole && (
            <p className="muted small plain-text">This is its end. All of it is in {data.log}.</p>
          )}
          {output(data.end)}
        </>
      )}
    </Dialog>
  );
}
