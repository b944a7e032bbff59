import type { ComponentProps, ReactElement } from "react";
import { sessions } from "../api/calls";
import { useAgents } from "../api/queries";
import type { Agent, Mode, Session, Settings } from "../api/types";
import { useAgentsIn } from "../places/places";
import { Menu, MenuOptions, MenuSeparator, type Option } from "../ui/Menu";
import { Chosen } from "../ui/Select";
import { attempt } from "../ui/toast";

interface Props {
  settings: Settings & { place?: string };
  change: (changed: Partial<Settings>) => void;
}

export function changeSettings(session: Session): Props["change"] {
  return (changed) => attempt(sessions.change(session.id, changed));
}

export const modes: Option<Mode>[] = [
  { value: "plan", label: "Plan", hint: "Reads only, and proposes a plan" },
  { value: "ask", label: "Ask", hint: "Asks before each edit and command" },
  { value: "edit", label: "Edit", hint: "Edits its worktree, and asks for the rest" },
  { value: "full", label: "Full access", hint: "Does anything without asking" },
];

function modesOf(agent: Agent | undefined): Option<Mode>[] {
  return modes.filter(({ value }) => agent?.capabilities.modes.includes(value) ?? true);
}

/** The mode that an agent must change to, if it cannot be held to this one: the strictest that it has. */
export function modeInstead(agent: Agent | undefined, mode: Mode): Option<Mode> | undefined {
  const offered = modesOf(agent);
  return offered.some(({ value }) => value === mode) ? undefined : offered[0];
}

const byDefault = { value: "", label: "Default" };

/** Agent, model, effort and mode, each offering only what the agent can do. */
export function Pickers({ settings, activeModel, change }: Props & { activeModel?: string }) {
  const agent = useAgentsIn(useAgents(), settings.place)?.find(({ name }) => name === settings.agent);
  const models = agent?.models ?? [];
  const named = (name?: string) =>
    models.find(({ id, aliases }) => id === name || aliases?.includes(name ?? ""));
  const model = settings.model
    ? named(settings.model)
    : (named(activeModel) ?? models.find((model) => model.default));
  const efforts = agent?.capabilities.effort ? (model?.efforts ?? []) : [];
  const mode = modes.find(({ value }) => value === settings.mode);

  return (
    <>
      <AgentPicker
        settings={settings}
        change={change}
        trigger={<Chip name="Agent" value={settings.agent} />}
      />
      <Menu
        align="start"
        trigger={
          <Chip name="Model" value={model?.name || settings.model || activeModel || "Default model"} />
        }
      >
        <MenuOptions
          label="Model"
          options={[
            byDefault,
            ...models
              .filter(({ id }) => id !== "default")
              .map(({ id, name }) => ({ value: id, label: name || id })),
          ]}
          value={named(settings.model)?.id ?? settings.model}
          onChange={(model) => change({ model })}
        />
        <MenuSeparator />
        <input
          className="input"
          aria-label="Another model"
          placeholder="Another model…"
          onKeyDown={(event) => {
            if (event.key.length === 1) event.stopPropagation(); // or the menu jumps to an item
            if (event.key === "Enter") change({ model: event.currentTarget.value.trim() });
          }}
        />
      </Menu>
      {(efforts.length > 0 || settings.effort) && (
        <Menu align="start" trigger={<Chip name="Effort" value={capital(settings.effort) || "Effort"} />}>
          <MenuOptions
            label="Reasoning effort"
            options={[byDefault, ...efforts.map((value) => ({ value, label: capital(value) }))]}
            value={settings.effort}
            onChange={(effort) => change({ effort })}
          />
        </Menu>
      )}
      <Menu align="start" trigger={<Chip name="Mode" value={mode?.label ?? settings.mode} />}>
        <MenuOptions
          label="Mode"
          options={modesOf(agent)}
          value={settings.mode}
          onChange={(mode) => change({ mode })}
        />
      </Menu>
    </>
  );
}

export function AgentPicker({ settings, change, trigger }: Props & { trigger: ReactElement }) {
  const agents = useAgentsIn(useAgents(), settings.place) ?? [];
  const options = agents.map((agent) => ({
    value: agent.name,
    label: agent.name,
    hint: caveat(agent, settings.mode),
    disabled: !agent.found,
  }));
  const pick = (agent: string) => {
    const instead = modeInstead(
      agents.find(({ name }) => name === agent),
      settings.mode,
    );
    change({ agent, model: "", effort: "", mode: instead?.value ?? settings.mode });
  };
  return (
    <Menu align="start" trigger={trigger}>
      <MenuOptions label="Agent" options={options} value={settings.agent} onChange={pick} />
    </Menu>
  );
}

function caveat(agent: Agent, mode: Mode): string | undefined {
  if (!agent.found) return "Not installed";
  if (agent.scripted) return "Scripted: no model, no account";
  const instead = modeInstead(agent, mode);
  return instead && `Changes the mode to ${instead.label}`;
}

export function Chip(props: ComponentProps<typeof Chosen>) {
  return <Chosen variant="quiet" className="" title={props.name} {...props} />;
}

function capital(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
