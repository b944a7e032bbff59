import type { Session } from "../api/types";
import { compact, cost, totalTokens } from "../ui/format";
import { statusLabels } from "../ui/Status";
import { Elapsed } from "../ui/Time";

/** What a session is doing, in a line. */
function doing(session: Session): string {
  if (session.status === "dormant") return "A message wakes it";
  return session.status_reason || (session.status === "running" ? session.activity : "");
}

/** The line under the composer: what the agent is doing, how full its context is, what it has cost. */
export function Vitals({ session }: { session: Session }) {
  const { status, context, usage, quotas = [] } = session;
  const tightest = quotas.toSorted((a, b) => b.used_percent - a.used_percent)[0];
  return (
    <div className="vitals row muted small">
      <span role="status" className={status === "error" ? "bad" : status === "waiting" ? "warn" : undefined}>
        {statusLabels[status]}
      </span>
      {session.turn_started_at && status === "running" && <Elapsed since={session.turn_started_at} />}
      <span className="grow truncate" title={doing(session)}>
        {doing(session)}
      </span>
      {tightest && (
        <Gauge
          className="wide-only"
          label="quota"
          percent={tightest.used_percent}
          detail={quotas
            .map(({ name, used_percent, resets_at }) => {
              const reset = resets_at ? `, resets ${new Date(resets_at).toLocaleString()}` : "";
              return `${name}: ${Math.round(used_percent)}% used${reset}`;
            })
            .join("\n")}
        />
      )}
      {context && context.window_tokens > 0 && (
        <Gauge
          label="context"
          percent={(100 * context.used_tokens) / context.window_tokens}
          detail={`${compact(context.used_tokens)} of ${compact(context.window_tokens)} tokens`}
        />
      )}
      {totalTokens(usage) > 0 && (
        <span className="figure" title={`${compact(totalTokens(usage))} tokens in this session`}>
          {cost(usage.cost_usd)}
          {session.budget_usd ? ` of ${cost(session.budget_usd)}` : ""}
        </span>
      )}
    </div>
  );
}

interface GaugeProps {
  label: string;
  percent: number;
  detail: string;
  className?: string;
}

function Gauge({ label, percent, detail, className = "" }: GaugeProps) {
  return (
    <span className={`gauge figure ${percent >= 80 ? "warn" : ""} ${className}`} title={detail}>
      <svg viewBox="0 0 14 14" fill="none" stroke="currentColor" strokeWidth="2" aria-hidden="true">
        <circle cx="7" cy="7" r="5" opacity="0.25" />
        <circle cx="7" cy="7" r="5" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      {Math.round(percent)}% {label}
    </span>
  );
}
