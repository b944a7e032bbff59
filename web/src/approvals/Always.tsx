import { ChevronDown } from "lucide-react";
import { useState } from "react";
import type { Answer, Entry } from "../api/types";
import { reveal } from "../text/reveal";
import { Button } from "../ui/Button";
import { Menu, MenuItem, MenuOptions, MenuSeparator } from "../ui/Menu";

interface Props {
  entry: Entry;
  disabled: boolean;
  answer: (body: Answer) => void;
}

/** Allows a request for good: exactly that one, unless a wider rule is picked. */
export function Always({ entry: { grants = [], wider_grants = [] }, disabled, answer }: Props) {
  const [rule, setRule] = useState("");
  if (grants.length === 0) return null;
  const options = [
    { value: "", label: reveal(grants.join("\n")), hint: "Exactly this" },
    ...wider_grants.map((value) => ({ value, label: reveal(value), hint: "Wider" })),
  ];
  return (
    <Menu
      align="start"
      trigger={
        <Button disabled={disabled} aria-label="Always allow">
          Always <ChevronDown />
        </Button>
      }
    >
      <div className="rules">
        <MenuOptions label="Always allow" options={options} value={rule} onChange={setRule} keepOpen />
      </div>
      <MenuSeparator />
      <MenuItem onSelect={() => answer({ decision: "allow_session", rule })}>In this session</MenuItem>
      <MenuItem onSelect={() => answer({ decision: "allow_project", rule })}>In this project</MenuItem>
    </Menu>
  );
}
