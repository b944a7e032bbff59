import type { Schemas } from "../api/types";
import { compact, cost, totalTokens } from "../ui/format";

export type Sum = Schemas["UsageSum"];
export type Total = Schemas["UsageTotal"];
export type Measure = "cost" | "tokens";

/** How long a sum's bar is. Of a cost, only the priced part can be drawn. */
export function amount(total: Total, measure: Measure): number {
  return measure === "cost" ? total.priced_usd : totalTokens(total);
}

export function costOf({ cost_usd, priced_usd }: Pick<Total, "cost_usd" | "priced_usd">): string {
  if (cost_usd !== null) return cost(cost_usd);
  return priced_usd > 0 ? `${cost(priced_usd)} + unknown` : "unknown";
}

export const tokensOf = (total: Total) => compact(totalTokens(total));

/** Round values from zero up, of which the last is at least `most`. */
export function ticks(most: number): number[] {
  if (most <= 0) return [0, 1];
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = ([1, 2, 5].find((n) => 4 * n * unit >= most) ?? 10) * unit;
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, i) =>
    Number((i * step).toPrecision(3)),
  );
}
