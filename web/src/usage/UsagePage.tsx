import { ChartColumn } from "lucide-react";
import { useFresh } from "../api/fresh";
import { usage } from "../api/history";
import type { Query } from "../api/types";
import { PeriodFilter, ProjectFilter, useFilters } from "../history/filters";
import { useHistoryPulse } from "../history/Importing";
import { bounds, daysOf } from "../history/period";
import { sessionPath } from "../session/sessions";
import { Failure } from "../ui/Failure";
import { totalTokens } from "../ui/format";
import { Empty, Page } from "../ui/Page";
import { Segments } from "../ui/Select";
import { DayChart } from "./DayChart";
import type { Measure } from "./measures";
import { Quotas, Totals } from "./Tiles";
import { Breakdown, Tools } from "./tables";
import "./usage.css";

const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** These sums may read a year of history. */
const slowly = { pace: 5000, keepPreviousData: true };

const measures: { value: Measure; label: string }[] = [
  { value: "cost", label: "Cost" },
  { value: "tokens", label: "Tokens" },
];

async function reports(query: Query<"/usage/tools">) {
  const by = (by: Query<"/usage">["by"]) => usage.report({ ...query, by, tz });
  const [days, projects, models, sessions] = await Promise.all([
    by("day"),
    by("project"),
    by("model"),
    by("session"),
  ]);
  return { days, projects, models, sessions };
}

/** /usage[?project=&period=&by=tokens] */
export default function UsagePage() {
  const [{ project, period, by }, change] = useFilters({ project: "", period: "30", by: "cost" });
  const measure = by === "tokens" ? by : "cost";
  const query = { project_id: project || undefined, ...bounds(period) };
  const pulse = useHistoryPulse();
  const { data, error } = useFresh(["usage", query], () => reports(query), pulse, slowly);
  const tools = useFresh(["tools", query], () => usage.tools(query), pulse, slowly);
  const narrowed = (id: string) => `/usage?${new URLSearchParams({ project: id, period, by })}`;

  return (
    <Page title="Usage">
      <div className="filters row wrap">
        <ProjectFilter value={project} onChange={(project) => change({ project })} />
        <PeriodFilter value={period} onChange={(period) => change({ period })} />
        <span className="grow" />
        <Segments label="Measure" options={measures} value={measure} onChange={(by) => change({ by })} />
      </div>
      <div className="usage stack">
        <Failure error={error ?? tools.error} />
        {data && (
          <>
            <Totals total={data.days.total} />
            <p className="muted small">
              Costs are the agents' own figures, or list prices. With a subscription they are API-equivalent,
              not a bill. Days are in {tz.replaceAll("_", " ")} time.
            </p>
            <Quotas />
            {totalTokens(data.days.total) === 0 ? (
              <Empty icon={ChartColumn} title="Nothing was used in this period" />
            ) : (
              <>
                <DayChart
                  sums={data.days.items}
                  days={daysOf(period)}
                  measure={measure}
                  pick={(day) => change({ period: `${day}..${day}` }, false)}
                />
                <div className="usage-pair tiles">
                  <Breakdown of="Project" sums={data.projects.items} measure={measure} link={narrowed} />
                  <Breakdown of="Model" sums={data.models.items} measure={measure} />
                </div>
                <Breakdown of="Session" sums={data.sessions.items} measure={measure} link={sessionPath} />
              </>
            )}
            <Tools tools={tools.data ?? []} />
          </>
        )}
      </div>
    </Page>
  );
}
