import type { Session } from "../api/types";
import { openDialog } from "../ui/Dialog";
import { compact, cost, totalTokens } from "../ui/format";
import { Gauge } from "../ui/Gauge";
import { statusLabels } from "../ui/Status";
import { Ago, Elapsed } from "../ui/Time";
import { SessionBudget } from "../usage/budgets";
import { QuotaGauge } from "../usage/quotas";
import { costSoFar, isMirrored } from "./sessions";

/** What a session is doing, in a line. */
function doing(session: Session): string {
  if (session.status === "dormant") return "A message wakes it";
  return session.status_reason || (session.status === "running" ? session.activity : "");
}

/** The line under the composer: what the agent is doing, how full its context is, what it has cost. */
export function Vitals({ session }: { session: Session }) {
  const { context, usage, budget_usd } = session;
  const spent = costSoFar(session);
  return (
    <div className="vitals row muted small">
      {isMirrored(session) ? (
        <span className="grow truncate">
          Last active <Ago time={session.updated_at} />
        </span>
      ) : (
        <State session={session} />
      )}
      <QuotaGauge session={session} />
      {context && context.window_tokens > 0 && (
        <Gauge
          label="context"
          percent={(100 * context.used_tokens) / context.window_tokens}
          detail={`${compact(context.used_tokens)} of ${compact(context.window_tokens)} tokens`}
        />
      )}
      {(spent || budget_usd) && (
        <button
          type="button"
          className="vital row figure"
          title={`${compact(totalTokens(usage))} tokens in this session. Click to set its budget.`}
          onClick={() => openDialog(<SessionBudget session={session} />)}
        >
          {spent || cost(0)}
          {budget_usd ? ` of ${cost(budget_usd)}` : ""}
        </button>
      )}
    </div>
  );
}

function State({ session }: { session: Session }) {
  const { status } = session;
  return (
    <>
      <span role="status" className={status === "error" ? "bad" : status === "waiting" ? "warn" : undefined}>
        {statusLabels[status]}
      </span>
      {session.turn_started_at && status === "running" && <Elapsed since={session.turn_started_at} />}
      <span className="grow truncate" title={doing(session)}>
        {doing(session)}
      </span>
    </>
  );
}
