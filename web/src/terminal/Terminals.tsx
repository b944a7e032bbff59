import { Plus, SquareTerminal, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import useSWR from "swr";
import { terminals } from "../api/calls";
import type { Session } from "../api/types";
import { useCommands } from "../app/commands";
import { Button, IconButton } from "../ui/Button";
import { Empty } from "../ui/Page";
import { attempt, messageOf } from "../ui/toast";
import { Screen } from "./Screen";
import "./terminal.css";

/** The shells in a session's worktree. The first one opens by itself. */
export default function Terminals({ session }: { session: Session }) {
  const {
    data: shells,
    error,
    isValidating,
    mutate,
  } = useSWR(["terminals", session.id], () => terminals.list(session.id), { dedupingInterval: 0 });
  const [chosen, setChosen] = useState<string>();
  const shown = shells?.find(({ id }) => id === chosen) ?? shells?.at(-1);

  const open = () => attempt(terminals.open(session.id).then(({ id }) => mutate().then(() => setChosen(id))));
  const close = (id: string) => terminals.close(session.id, id).finally(mutate);
  useCommands([{ label: "New shell", icon: Plus, run: open }]);

  const listed = useRef(false);
  useEffect(() => {
    if (listed.current || !shells || isValidating) return;
    listed.current = true;
    if (shells.length === 0) open();
  });

  if (!shown) {
    if (!listed.current && !error) return null;
    return (
      <Empty icon={SquareTerminal} title="No shell is open">
        <p>
          {error ? messageOf(error) : "A shell starts in this session's worktree, and ends when agentd does."}
        </p>
        <Button onClick={open}>Open a shell</Button>
      </Empty>
    );
  }
  return (
    <div className="fill">
      <div className="shell-tabs">
        {shells?.map(({ id, title, exited }) => (
          <div key={id} className="shell-tab">
            <Button variant="quiet" aria-pressed={id === shown.id} onClick={() => setChosen(id)}>
              {title} {exited && <span className="muted">(ended)</span>}
            </Button>
            <IconButton icon={X} label={`Close ${title}`} onClick={() => close(id)} />
          </div>
        ))}
        <IconButton icon={Plus} label="New shell" onClick={open} />
      </div>
      <Screen key={shown.id} sessionId={session.id} id={shown.id} changed={mutate} />
    </div>
  );
}
