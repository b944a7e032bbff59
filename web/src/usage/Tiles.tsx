import type { ReactNode } from "react";
import { useFresh, usePulse } from "../api/fresh";
import { history } from "../api/history";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { compact, cost } from "../ui/format";
import { groupBy } from "../ui/groupBy";
import { Meter } from "../ui/Meter";
import { DailyBudget, useDailyBudget } from "./budgets";
import { costOf, type Total, tokensOf } from "./measures";
import { currentQuotas, QuotaMeters } from "./quotas";

function Tile({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="tile card" aria-label={title}>
      <div className="row">
        <h2 className="grow truncate muted small medium">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Totals({ total }: { total: Total }) {
  const budget = useDailyBudget();
  const cached = total.cache_read_tokens + total.cache_write_tokens;
  return (
    <div className="tiles">
      <Tile title="Cost">
        <strong>{costOf(total)}</strong>
        {total.unpriced_tokens > 0 && (
          <p className="muted small">
            {compact(total.unpriced_tokens)} tokens have no price. Add their model under <code>[prices]</code>{" "}
            in config.toml.
          </p>
        )}
      </Tile>
      <Tile title="Tokens">
        <strong>{tokensOf(total)}</strong>
        <p
          className="muted small"
          title={`${compact(total.cache_read_tokens)} read from the cache, ${compact(total.cache_write_tokens)} written to it`}
        >
          {compact(total.input_tokens)} in · {compact(total.output_tokens)} out · {compact(cached)} cached
        </p>
      </Tile>
      {budget && (
        <Tile
          title="Today, in all projects"
          action={
            <Button variant="quiet" onClick={() => openDialog(<DailyBudget budget={budget} />)}>
              {budget.daily_usd ? "Change budget" : "Set a budget"}
            </Button>
          }
        >
          <strong>
            {cost(budget.today_usd)}{" "}
            {budget.daily_usd && <span className="muted">of {cost(budget.daily_usd)}</span>}
          </strong>
          {budget.daily_usd && (
            <Meter label="Daily budget" percent={(100 * budget.today_usd) / budget.daily_usd} limit />
          )}
        </Tile>
      )}
    </div>
  );
}

/** Each agent's quota, as the last of its sessions to say so had it. */
export function Quotas() {
  const { data = [] } = useFresh("quotas", () => history.sessions({ limit: 100 }), usePulse());
  const reported = groupBy(
    data.filter((session) => currentQuotas(session).length > 0),
    ({ agent }) => agent,
  );
  if (reported.length === 0) return null;
  return (
    <div className="tiles">
      {reported.map(([agent, [latest]]) => (
        <Tile key={agent} title={`Quota of ${agent}`}>
          <QuotaMeters quotas={currentQuotas(latest)} />
        </Tile>
      ))}
    </div>
  );
}
