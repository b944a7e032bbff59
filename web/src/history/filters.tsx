// The filters that the history and usage pages share. They live in the address, so a view can be bookmarked.
import { useState } from "react";
import { useSearchParams } from "wouter";
import { useOverview } from "../api/live";
import { Select } from "../ui/Select";
import { daysOf } from "./period";
import "./history.css";

export function useFilters<T extends Record<string, string>>(defaults: T) {
  const [params, setParams] = useSearchParams();
  const given = Object.entries(defaults).map(([name, value]) => [name, params.get(name) ?? value]);
  const filters: T = Object.fromEntries(given);
  const change = (changed: Partial<T>, replace = true) =>
    setParams(
      Object.entries({ ...filters, ...changed }).filter(([name, value]) => value !== defaults[name]) as [
        string,
        string,
      ][],
      { replace },
    );
  return [filters, change] as const;
}

interface Props {
  value: string;
  onChange: (value: string) => void;
}

export function ProjectFilter(props: Props) {
  const projects = Object.values(useOverview((overview) => overview.projects))
    .map(({ id, name }) => ({ value: id, label: name }))
    .sort((a, b) => a.label.localeCompare(b.label));
  return <Select label="Project" options={[{ value: "", label: "All projects" }, ...projects]} {...props} />;
}

const periods = [
  { value: "all", label: "All time" },
  { value: "1", label: "Today" },
  { value: "7", label: "Last 7 days" },
  { value: "30", label: "Last 30 days" },
  { value: "90", label: "Last 90 days" },
];

export function PeriodFilter({ value, onChange }: Props) {
  const { first = "", last = "" } = daysOf(value);
  const custom = !periods.some((period) => period.value === value);
  const dates = { value: custom ? value : `${first}..${last}`, label: "Dates" };
  return (
    <>
      <Select label="Period" options={[...periods, dates]} value={value} onChange={onChange} />
      {custom && (
        <span className="row dates muted">
          <Day label="First day" value={first} onChange={(day) => onChange(`${day}..${last}`)} />
          to
          <Day label="Last day" value={last} onChange={(day) => onChange(`${first}..${day}`)} />
        </span>
      )}
    </>
  );
}

function Day({ label, value, onChange }: Props & { label: string }) {
  // A year that is half typed is a date too: it stays in the field, and is not yet a filter.
  const [typed, setTyped] = useState<string>();
  return (
    <input
      type="date"
      className="input"
      aria-label={label}
      min="2000-01-01"
      max="2999-12-31"
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        if (target.validity.valid) onChange(target.value);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}
