import { type KeyboardEvent, useState } from "react";
import { type Days, dayName, dayOf, everyDay } from "../history/period";
import { compact } from "../ui/format";
import { amount, costOf, type Measure, type Sum, ticks, tokensOf } from "./measures";

/** A longer period is drawn from its first day of use, and no further back than this. */
const LONG = 90;
const MOST_DAYS = 730;

interface Props {
  sums: Sum[];
  days: Days;
  measure: Measure;
  pick: (day: string) => void;
}

/** A bar for each day. Pointing at one reads it out, and choosing it narrows the page to that day. */
export function DayChart({ sums, days: { first, last = dayOf(new Date()) }, measure, pick }: Props) {
  const [pointed, point] = useState<string>();
  const byDay = new Map(sums.map((sum) => [sum.key, sum]));
  const used = sums[0]?.key ?? last;
  const days = everyDay(first ?? used, last, MOST_DAYS).filter(
    (day, _, { length }) => length <= LONG || day >= used,
  );
  if (first === last) return null;

  const scale = ticks(Math.max(0, ...sums.map((sum) => amount(sum, measure))));
  const top = scale.at(-1) ?? 1;
  const shown = byDay.get(pointed ?? "") ?? sums.at(-1);
  const reading = (sum: Sum) => `${dayName(sum.key, "short")} · ${costOf(sum)} · ${tokensOf(sum)} tokens`;

  return (
    <figure className="chart card">
      <figcaption className="row wrap">
        <h2 className="grow">{measure === "cost" ? "Cost" : "Tokens"} by day</h2>
        <span className="muted small figure">{shown && reading(shown)}</span>
      </figcaption>
      <div className="chart-plot">
        <div className="chart-scale muted small figure" aria-hidden="true">
          {scale.map((value) => (
            <span key={value}>{measure === "cost" ? `$${compact(value)}` : compact(value)}</span>
          ))}
        </div>
        <div
          className="chart-bars"
          role="toolbar"
          aria-label="Days"
          onKeyDown={walk}
          onPointerLeave={() => point(undefined)}
        >
          {days.map((day) => {
            const sum = byDay.get(day);
            if (!sum) return <span key={day} />;
            return (
              <button
                key={day}
                type="button"
                className={measure === "cost" && sum.cost_usd === null ? "unpriced" : undefined}
                aria-label={reading(sum)}
                tabIndex={sum === shown ? 0 : -1}
                onPointerEnter={() => point(day)}
                onFocus={() => point(day)}
                onClick={() => pick(day)}
              >
                <span style={{ height: `${(100 * amount(sum, measure)) / top}%` }} />
              </button>
            );
          })}
        </div>
      </div>
      <div className="chart-days row muted small" aria-hidden="true">
        <span>{dayName(days[0] ?? last)}</span>
        {measure === "cost" && sums.some((sum) => sum.cost_usd === null) && (
          <span className="chart-key">partly unknown</span>
        )}
        <span>{dayName(last)}</span>
      </div>
    </figure>
  );
}

function walk(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const bars = [...event.currentTarget.querySelectorAll<HTMLElement>("button")];
  if (step) bars[bars.indexOf(event.target as HTMLElement) + step]?.focus();
}
