import { Dialog } from "../ui/Dialog";
import { keyName, keys, MOD } from "./keys";

const everywhere = Object.values(keys).map((key) => [key.label, keyName(key)]);

const composing = [
  ["Send, or queue behind the running turn", "Enter"],
  ["Steer the running turn", `${MOD} Enter`],
  ["New line", "Shift Enter"],
  ["Name a file", "@"],
  ["Use one of the agent's commands", "/"],
];

export function Shortcuts() {
  return (
    <Dialog title="Keyboard shortcuts">
      {Object.entries({ Anywhere: everywhere, "In a message": composing }).map(([title, list]) => (
        <section key={title} className="shortcuts">
          <h3 className="muted small medium">{title}</h3>
          <dl>
            {list.map(([label, key]) => (
              <div key={label} className="row">
                <dt className="grow">{label}</dt>
                <dd>
                  <kbd>{key}</kbd>
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
