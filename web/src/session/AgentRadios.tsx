import { useAgents } from "../api/queries";
import { Radios } from "../ui/Field";

/** The field "agent" of a form: the agents that are installed and, if `none` names it, no choice. */
export function AgentRadios({ initial, none }: { initial: string; none?: string }) {
  const found = (useAgents() ?? [])
    .filter(({ found }) => found)
    .map(({ name }) => ({ value: name, label: name }));
  const options = none ? [{ value: "", label: none }, ...found] : found;
  return <Radios inline label="Agent" name="agent" options={options} initial={initial} />;
}
