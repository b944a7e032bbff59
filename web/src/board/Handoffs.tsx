import { ChevronLeft, ChevronRight, Handshake, Pencil } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { type Handoff, handoffs, useBoard } from "../api/board";
import { useFresh, usePulse } from "../api/fresh";
import { dataUrl } from "../composer/images";
import { Markdown } from "../text/Markdown";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { Empty } from "../ui/Page";
import { Select } from "../ui/Select";
import { Ago } from "../ui/Time";
import { messageOf } from "../ui/toast";
import { HandoffForm } from "./HandoffForm";
import { type BoardProps, Who } from "./parts";

export function Handoffs({ project }: BoardProps) {
  const all = useBoard("handoffs", project);
  const [branch, setBranch] = useState("");
  const current = all.find((handoff) => handoff.branch === branch) ?? all[0];
  if (!current) {
    return (
      <Empty icon={Handshake} title="No handoffs">
        <p>An agent saves one when it stops, so that the next can go on from there.</p>
        <Button onClick={() => openDialog(<HandoffForm project={project} />)}>Write one</Button>
      </Empty>
    );
  }
  const options = all.map(({ branch }) => ({ value: branch, label: branch || "The project" }));
  return (
    <>
      {(all.length > 1 || current.branch) && (
        <div className="row">
          <Select label="Handoff of" options={options} value={current.branch} onChange={setBranch} />
        </div>
      )}
      <Versions key={current.id} current={current} />
    </>
  );
}

/** One version at a time: the current one, whichever that is, until the reader goes back. */
function Versions({ current }: { current: Handoff }) {
  const [pinned, setPinned] = useState<number>();
  const version = pinned ?? current.version;
  const show = (version: number) => setPinned(version < current.version ? version : undefined);
  const { data: old, error } = useSWR(
    pinned !== undefined && ["handoff", current.id, pinned],
    () => handoffs.get({ ...current, version }),
    { keepPreviousData: true },
  );
  const shown = (pinned !== undefined && old?.handoff) || current;
  const revert = () => handoffs.revert({ ...current, version }).then(() => setPinned(undefined));

  return (
    <article className="card handoff" aria-label="Handoff">
      <header className="row wrap">
        <div className="pager row">
          <IconButton
            icon={ChevronLeft}
            label="Earlier version"
            data-repeats
            disabled={version === 1}
            onClick={() => show(version - 1)}
          />
          <h2 className="figure">
            Version {shown.version} <span className="muted">of {current.version}</span>
          </h2>
          <IconButton
            icon={ChevronRight}
            label="Later version"
            data-repeats
            disabled={!pinned}
            onClick={() => show(version + 1)}
          />
        </div>
        <span className="grow" />
        {pinned ? (
          <Button disabled={shown.version !== pinned} onClick={revert}>
            Revert to this
          </Button>
        ) : (
          <Button
            icon={Pencil}
            onClick={() => openDialog(<HandoffForm project={current.project_id} handoff={current} />)}
          >
            Edit
          </Button>
        )}
      </header>
      <Failure error={error} />
      <Contents handoff={shown} />
    </article>
  );
}

function Contents({ handoff }: { handoff: Handoff }) {
  const { id, version, last_summary, key_context, open_todos, git_branch, git_commit, page } = handoff;
  const { data } = useFresh(
    ["handoff", id, version],
    () => handoffs.get(handoff),
    usePulse(handoff.project_id),
  );
  return (
    <div className="stack">
      <div className="facts muted small">
        <span>
          Saved by <Who actor={handoff.author} /> <Ago time={handoff.created_at} />
        </span>
        {handoff.reverted_to && <span className="badge">a copy of version {handoff.reverted_to}</span>}
        {handoff.merged && <span className="badge">merged</span>}
        {git_commit && (
          <code className="truncate">
            {git_branch} {git_commit.slice(0, 8)}
          </code>
        )}
        {handoff.active_branch && <span>active on {handoff.active_branch}</span>}
        {data?.drift && <span>{messageOf(data.drift.summary)}</span>}
      </div>
      <Part title="Summary" text={last_summary} />
      <Part
        title="Still to do"
        text={open_todos.map((todo) => `- ${todo.replaceAll("\n", "\n  ")}`).join("\n")}
      />
      <Part title="Context" text={key_context} />
      {page && (
        <section>
          <h3>The dev server showed</h3>
          <p className="plain-text">
            {page.title} <span className="muted">{page.url}</span>
          </p>
          {page.screenshot ? (
            <Screenshot handoff={handoff} />
          ) : (
            <p className="clamp plain-text muted">{page.text}</p>
          )}
        </section>
      )}
    </div>
  );
}

function Part({ title, text }: { title: string; text: string }) {
  return (
    text && (
      <section>
        <h3>{title}</h3>
        <Markdown text={text} />
      </section>
    )
  );
}

/** An image's own request could not carry the token. */
function Screenshot({ handoff }: { handoff: Handoff }) {
  const { data, error } = useSWR(["handoff page", handoff.id, handoff.version], async () =>
    dataUrl(await handoffs.screenshot(handoff)),
  );
  return data ? <img src={data} alt={handoff.page?.title || "The page"} /> : <Failure error={error} />;
}
