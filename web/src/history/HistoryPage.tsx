import { Search, Upload } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useAgents } from "../api/queries";
import type { Query } from "../api/types";
import { Button } from "../ui/Button";
import { Page } from "../ui/Page";
import { Select } from "../ui/Select";
import { useSettled } from "../ui/useSettled";
import { Found } from "./Found";
import { PeriodFilter, ProjectFilter, useFilters } from "./filters";
import { entryTypes } from "./hits";
import { bounds } from "./period";
import { SessionList } from "./SessionList";
import { importSession } from "./transfer";

const unfiltered = { project: "", agent: "", type: "", kind: "", period: "all" };

const kinds: Record<string, { label: string; query: Pick<Query<"/sessions">, "source" | "archived"> }> = {
  agentd: { label: "Started in agentd", query: { source: "agentd" } },
  terminal: { label: "From a terminal", query: { source: "terminal" } },
  archived: { label: "Archived", query: { archived: "true" } },
};

function options(all: string, named: Record<string, { label: string }>) {
  return [
    { value: "", label: all },
    ...Object.entries(named).map(([value, { label }]) => ({ value, label })),
  ];
}

/** /history[?q=&project=&agent=&type=&kind=&period=] lists sessions, or with `q` the entries that match. */
export default function HistoryPage() {
  const [{ q, ...filters }, change] = useFilters({ q: "", ...unfiltered });
  const { project, agent, type, kind, period } = filters;
  const agents = useAgents()?.map(({ name }) => ({ value: name, label: name })) ?? [];
  const filtered = JSON.stringify(filters) !== JSON.stringify(unfiltered);
  const scope = {
    project_id: project || undefined,
    agent: agent || undefined,
    ...bounds(period),
    ...kinds[kind]?.query,
  };
  const searching = q.trim() !== "";

  return (
    <Page title="History" actions={<Import />}>
      <search onKeyDown={walk}>
        <SearchField value={q} onChange={(q) => change({ q })} />
        <div className="filters row wrap">
          <ProjectFilter value={project} onChange={(project) => change({ project })} />
          <Select
            label="Agent"
            options={[{ value: "", label: "All agents" }, ...agents]}
            value={agent}
            onChange={(agent) => change({ agent })}
          />
          <Select
            label="Kind"
            options={options("All sessions", kinds)}
            value={kind}
            onChange={(kind) => change({ kind })}
          />
          {searching && (
            <Select
              label="Entry type"
              options={options("All entries", entryTypes)}
              value={type}
              onChange={(type) => change({ type })}
            />
          )}
          <PeriodFilter value={period} onChange={(period) => change({ period })} />
          {filtered && (
            <Button variant="quiet" onClick={() => change(unfiltered)}>
              Clear
            </Button>
          )}
        </div>
        {searching ? (
          <Found query={{ ...scope, q, type: (type || undefined) as Query<"/search">["type"] }} />
        ) : (
          <SessionList query={scope} filtered={filtered} />
        )}
      </search>
    </Page>
  );
}

const touch = matchMedia("(pointer: coarse)");

/** The address follows the text at each pause, and the text follows the address. */
function SearchField({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const [text, setText] = useState(value);
  const settled = useSettled(text);
  const reported = useRef(value);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a pause in the typing is news
  useEffect(() => {
    if (settled === reported.current) return;
    reported.current = settled;
    onChange(settled);
  }, [settled]);
  useEffect(() => {
    if (value === reported.current) return;
    reported.current = value;
    setText(value);
  }, [value]);

  return (
    <label className="search-field">
      <Search />
      <input
        type="search"
        className="input"
        aria-label="Search all conversations"
        placeholder={'Search all conversations: words, "a phrase", prefix*'}
        // biome-ignore lint/a11y/noAutofocus: searching is what the page is for
        autoFocus={!touch.matches}
        autoCapitalize="off"
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </label>
  );
}

/** The arrow keys go from the field through the results. */
function walk(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("[type=search], .list-row")];
  const at = stops.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

function Import() {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        variant="quiet"
        icon={Upload}
        title="Add a session that was exported as JSON Lines"
        onClick={() => chooser.current?.click()}
      >
        Import
      </Button>
      <input
        ref={chooser}
        type="file"
        hidden
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) importSession(file);
          target.value = "";
        }}
      />
    </>
  );
}
