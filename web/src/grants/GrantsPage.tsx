import { Plus, ShieldCheck, Trash2 } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Link } from "wouter";
import { grants } from "../api/calls";
import { useFresh, usePulse } from "../api/fresh";
import { useOverview } from "../api/live";
import type { Grant, Project } from "../api/types";
import { projectPage } from "../projects/ProjectPage";
import { sessionPath, titleOf } from "../session/sessions";
import { reveal } from "../text/reveal";
import { Button, IconButton } from "../ui/Button";
import { Failure } from "../ui/Failure";
import { Empty, Page } from "../ui/Page";
import { Ago } from "../ui/Time";
import { useTask } from "../ui/useTask";
import "./grants.css";

export default projectPage(function Grants({ project }: { project: Project }) {
  const { id } = project;
  const { data, error, refresh } = useFresh(["grants", id], () => grants.list(id), usePulse(id));
  const [rule, setRule] = useState("");
  const task = useTask();
  const add = (event: FormEvent) => {
    event.preventDefault();
    task.run(async () => {
      await grants.add(id, rule);
      setRule((typed) => (typed === rule ? "" : typed));
      await refresh();
    });
  };
  const remove = (grant: Grant) => task.run(() => grants.remove(grant.id).finally(refresh));

  return (
    <Page title={`${project.name} / Grants`}>
      <div className="stack grants">
        <form className="row" onSubmit={add}>
          <input
            className="input mono grow"
            aria-label="Rule"
            placeholder="Bash(go test *)"
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            value={rule}
            onChange={(event) => setRule(event.target.value)}
          />
          <Button type="submit" variant="primary" icon={Plus} disabled={task.busy || !rule.trim()}>
            Grant
          </Button>
        </form>
        <p className="muted small">
          Every agent in this project may then do it without asking, except in plan mode. Rules also look like{" "}
          <code>Edit(./docs/**)</code>, <code>WebFetch(domain:go.dev)</code> and{" "}
          <code>mcp__SERVER__TOOL</code>.
        </p>
        <Failure error={task.error} />
        <Failure error={error} />
        {data?.length === 0 && <Empty icon={ShieldCheck} title="Nothing is granted" />}
        {data && data.length > 0 && (
          <ul className="card rows" aria-label="Grants">
            {data.map((grant) => (
              <Row key={grant.id} grant={grant} remove={() => remove(grant)} />
            ))}
          </ul>
        )}
      </div>
    </Page>
  );
});

function Row({ grant, remove }: { grant: Grant; remove: () => void }) {
  const { session_id, protocol } = grant;
  const session = useOverview(({ sessions }) => sessions[session_id ?? ""]);
  const rule = reveal(grant.rule);
  return (
    <li className="row">
      <div className="grow">
        <p className="mono plain-text">{rule}</p>
        <p className="muted small">
          {session_id ? (
            <Link href={sessionPath(session_id)}>Only in {session ? titleOf(session) : "one session"}</Link>
          ) : (
            "Every session"
          )}
          {protocol && ` · ${protocol} only`} · <Ago time={grant.created_at} />
        </p>
      </div>
      <IconButton icon={Trash2} label={`Remove ${rule}`} onClick={remove} />
    </li>
  );
}
