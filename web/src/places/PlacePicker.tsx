import { Chip } from "../session/Pickers";
import { Menu, MenuOptions } from "../ui/Menu";
import { usePlaces } from "./places";

const hints = {
  host: "This machine, with all that you can reach",
  sandbox: "Confined to its worktree. Needs a branch",
  ssh: "Another machine. Needs a branch",
  kubernetes: "A pod in a cluster. Needs a branch",
};

export function PlacePicker({ value, change }: { value: string; change: (place: string) => void }) {
  const options = (usePlaces() ?? []).map(({ name, kind, ready, reason }) => ({
    value: name,
    label: name,
    hint: ready ? hints[kind] : reason,
    disabled: !ready,
  }));
  const usual = { value: "", label: "Default place", hint: "The branch's own, or default_place" };
  return (
    <Menu align="start" trigger={<Chip name="Place" value={value || usual.label} />}>
      <MenuOptions label="Place" options={[usual, ...options]} value={value} onChange={change} />
    </Menu>
  );
}
