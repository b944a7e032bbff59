// Turns entries into the rows of the list. Sub-agents and folded runs are flattened into rows too,
// so that the list stays virtual however large they grow.
import type { Entry } from "../api/types";
import { plural } from "../ui/format";
import { isPending } from "./window";

/** An entry with what belongs to it: a tool call has its result, and a sub-agent its entries. */
export interface Item {
  entry: Entry;
  result?: Entry;
  /** The settled request for permission to make this call. */
  approval?: Entry;
  children: Item[];
}

export interface Row {
  key: string;
  /** How many folds and sub-agents it is inside. */
  depth: number;
  open: boolean;
  item: Item;
  /** Set if the row stands for a run of steps, of which `item` is the first. */
  run?: Item[];
}

/** What the reader has opened or closed, by the row's key. */
export type Toggled = Record<string, boolean>;

/** A run of at least so many steps folds. */
const LONG_RUN = 5;
/** Of a run that is still growing, so many of the latest steps stay in view. */
const LATEST = 2;

export function nest(entries: Entry[]): Item[] {
  const top: Item[] = [];
  const calls = new Map<string | undefined, Item>();
  // A question, a plan or a waiting request says all that its tool call would.
  const asked = entries.filter(
    (entry) => entry.type === "approval_request" && (isPending(entry) || !isPermission(entry)),
  );
  const replaced = new Set(asked.flatMap(({ tool_use_id }) => tool_use_id ?? []));
  for (const entry of entries) {
    if (isPending(entry)) continue; // these stand at the end, where they are seen
    if (entry.type !== "approval_request" && replaced.has(entry.tool_use_id ?? "")) continue;
    const call = calls.get(entry.tool_use_id);
    if (call && entry.type === "tool_result") call.result = entry;
    else if (call && entry.type === "approval_request" && isPermission(entry)) call.approval = entry;
    else {
      const item = { entry, children: [] };
      (calls.get(entry.parent_id)?.children ?? top).push(item);
      if (entry.type === "tool_use" && entry.tool_use_id) calls.set(entry.tool_use_id, item);
    }
  }
  return top;
}

function isPermission({ kind }: Entry): boolean {
  return kind !== "question" && kind !== "plan";
}

function isStep({ entry }: Item): boolean {
  if (entry.type === "approval_request") return isPermission(entry) && entry.decision !== "deny";
  return (
    entry.type === "thinking" ||
    entry.type === "tool_result" ||
    (entry.type === "tool_use" && entry.action !== "agent")
  );
}

function holds(item: Item, index: number | undefined): boolean {
  const own = [item.entry, item.result, item.approval].some((entry) => entry && entry.index === index);
  return own || item.children.some((child) => holds(child, index));
}

/** The row that shows an entry. For one without a row, such as the call behind a question, the next. */
export function rowOf(rows: Row[], index: number): number {
  const own = rows.findLastIndex(({ item, run }) => !run && holds(item, index));
  return own >= 0 ? own : rows.findIndex(({ item }) => item.entry.index > index);
}

function opensByItself({ entry, result, approval }: Item, live: boolean): boolean {
  if (entry.action === "agent") return live && !result;
  return (
    entry.action === "command" ||
    entry.action === "edit" ||
    entry.action === "todo" ||
    result?.is_error === true ||
    Boolean(approval?.message)
  );
}

interface View {
  toggled: Toggled;
  /** The entry that the address points at, which nothing hides. */
  linked?: number;
  /** Whether the last items may still grow. */
  live: boolean;
}

export function layOut(items: Item[], view: View, depth = 0): Row[] {
  const { toggled, linked, live } = view;
  const isLinked = (item: Item) => linked !== undefined && holds(item, linked);

  const one = (item: Item, depth: number): Row[] => {
    const key = String(item.entry.index);
    const open = toggled[key] ?? (isLinked(item) || opensByItself(item, live));
    const inside = open ? layOut(item.children, { ...view, live: live && !item.result }, depth + 1) : [];
    return [{ key, depth, open, item }, ...inside];
  };

  return runs(items).flatMap((run, i, { length }) => {
    const folded = live && i === length - 1 ? run.slice(0, -LATEST) : run;
    const [first] = folded;
    if (!first || run.length < LONG_RUN) return run.flatMap((item) => one(item, depth));
    const key = `run ${first.entry.index}`;
    const open = toggled[key] ?? folded.some((item) => isLinked(item) || toggled[item.entry.index]);
    return [
      { key, depth, open, item: first, run: folded },
      ...(open ? folded.flatMap((item) => one(item, depth + 1)) : []),
      ...run.slice(folded.length).flatMap((item) => one(item, depth)),
    ];
  });
}

/** Groups steps that follow each other. Any other item is a group of its own. */
function runs(items: Item[]): Item[][] {
  const groups: Item[][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    const head = group?.[0];
    if (head && isStep(head) && isStep(item) && head.entry.undone === item.entry.undone) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

const nouns = {
  command: ["command"],
  edit: ["edit"],
  read: ["read"],
  search: ["search", "searches"],
} as const;

/** "2 commands, 1 edit, 6 reads" */
export function describeRun(run: Item[]): string {
  return Object.entries(nouns)
    .flatMap(([action, [one, many]]) => {
      const count = run.filter(({ entry }) => entry.action === action).length;
      return count > 0 ? plural(count, one, many) : [];
    })
    .join(", ");
}
