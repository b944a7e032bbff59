import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/types";
import { bytes, compact } from "../ui/format";
import { amount, costOf, type Measure, type Sum, tokensOf } from "./measures";

const FIRST = 8;
const MORE = 50;

interface Line {
  key: string;
  name: ReactNode;
  amount: number;
  cells: Record<string, string>;
}

/** A table with the largest first, and a bar behind each name. */
function Ranking({
  of,
  lines,
  heading = (column) => column,
}: {
  of: string;
  lines: Line[];
  heading?: (column: string) => ReactNode;
}) {
  const [shown, setShown] = useState(FIRST);
  const ranked = lines.toSorted((a, b) => b.amount - a.amount);
  const [top] = ranked;
  if (!top) return null;
  return (
    <div className="card ranking rows with-links">
      <table className="table" aria-label={`By ${of.toLowerCase()}`}>
        <thead>
          <tr>
            <th>{of}</th>
            {Object.keys(top.cells).map((column) => (
              <th key={column}>{heading(column)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {ranked.slice(0, shown).map(({ key, name, amount, cells }) => (
            <tr key={key}>
              <td>
                <div
                  className="truncate share"
                  style={{ backgroundSize: `${(100 * amount) / (top.amount || 1)}%` }}
                >
                  {name}
                </div>
              </td>
              {Object.entries(cells).map(([column, text]) => (
                <td key={column}>{text}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {lines.length > shown && (
        <button type="button" className="list-row muted small" onClick={() => setShown(shown + MORE)}>
          Show more of {lines.length.toLocaleString("en")}
        </button>
      )}
    </div>
  );
}

interface BreakdownProps {
  of: string;
  sums: Sum[];
  measure: Measure;
  link?: (key: string) => string;
}

export function Breakdown({ of, sums, measure, link }: BreakdownProps) {
  const lines = sums.map((sum) => ({
    key: sum.key,
    name:
      link && sum.key && sum.name !== "(deleted)" ? (
        <Link href={link(sum.key)} title={sum.name}>
          {sum.name}
        </Link>
      ) : (
        sum.name
      ),
    amount: amount(sum, measure),
    cells: { Tokens: tokensOf(sum), Cost: costOf(sum) },
  }));
  return <Ranking of={of} lines={lines} />;
}

const toolColumns = { Calls: "calls", Input: "input_bytes", Output: "output_bytes" } as const;

export function Tools({ tools }: { tools: Schemas["ToolUsage"][] }) {
  const [by, setBy] = useState("Calls");
  const lines = tools.map((sum) => ({
    key: sum.tool,
    name: sum.tool,
    amount: sum[toolColumns[by as keyof typeof toolColumns]],
    cells: { Calls: compact(sum.calls), Input: bytes(sum.input_bytes), Output: bytes(sum.output_bytes) },
  }));
  const heading = (column: string) => (
    <button
      type="button"
      title={`Rank by ${column.toLowerCase()}`}
      aria-pressed={column === by}
      onClick={() => setBy(column)}
    >
      {column}
    </button>
  );
  return <Ranking of="Tool" lines={lines} heading={heading} />;
}
