import { useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { daemon, projects, sessions } from "../api/calls";
import { useOverview } from "../api/live";
import { useAgents } from "../api/queries";
import type { Agent, Project, Settings } from "../api/types";
import { MOD } from "../app/keys";
import { useDraft } from "../composer/draft";
import { send } from "../composer/outbox";
import { PromptBox } from "../composer/PromptBox";
import { PlacePicker } from "../places/PlacePicker";
import { useAgentsIn } from "../places/places";
import { useTrust } from "../projects/Trust";
import { modeInstead, Pickers } from "../session/Pickers";
import { sessionPath } from "../session/sessions";
import { Button } from "../ui/Button";
import { Dialog, openDialog, useClose } from "../ui/Dialog";
import { Failure } from "../ui/Failure";
import { stored } from "../ui/stored";
import { toast } from "../ui/toast";
import { useTask } from "../ui/useTask";
import { BranchFields, FolderField, isNew, type Place } from "./Place";
import "./launch.css";

/** The dialog opens with what was chosen last time. */
const useLastTime = stored("launch", {
  folder: "",
  agent: "",
  model: "",
  effort: "",
  mode: "edit" as Settings["mode"],
});

/** With the prompt's draft, what was given for a session that has not started yet. */
const unstarted = { folder: "", branch: "", base: "", ephemeral: false };
const useUnstarted = stored("unstarted", unstarted);

const useRunsIn = stored("launch-place", { place: "" });

export function openNewSession(project?: Project) {
  openDialog(<NewSession folder={project?.path} />);
}

function NewSession({ folder }: { folder?: string }) {
  const { folder: lastFolder, ...lastSettings } = useLastTime.getState();
  const anyFolder = useOverview((overview) => Object.values(overview.projects)[0]?.path ?? "");
  const { ephemeral, ...typed } = useUnstarted();
  const [place, showPlace] = useState<Place>({
    ...typed,
    folder: folder ?? (typed.folder || lastFolder || anyFolder),
  });
  const setPlace = (place: Place) => {
    showPlace(place);
    useUnstarted.setState(place);
  };
  const [hadFolder] = useState(place.folder !== "");
  const [chosen, setChosen] = useState<Settings>(lastSettings);
  // It is remembered as the mode is, since full access may have been meant for the sandbox alone.
  const runsIn = useRunsIn((last) => last.place);
  const setRunsIn = (place: string) => useRunsIn.setState({ place });
  const [askTrust, setAskTrust] = useState<Project>();
  const draft = useDraft("new");
  const task = useTask();
  const close = useClose();
  const content = useRef<HTMLElement | null>(null);
  const showing = (element: HTMLElement | null) => {
    content.current = element;
  };

  const agents = useAgentsIn(useAgents(), runsIn);
  const inUse = useOverview((overview) => Object.values(overview.sessions)[0]?.agent);
  const remembered = agents?.find(({ name, found }) => found && name === chosen.agent);
  const agent = remembered ?? firstChoice(agents ?? [], inUse);
  const mode = modeInstead(agent, chosen.mode)?.value ?? chosen.mode;
  const settings = remembered
    ? { ...chosen, mode }
    : { agent: agent?.name ?? "", model: "", effort: "", mode };

  async function start() {
    const location = await daemon.locate(place.folder.trim());
    const project = await projects.add(location.project_path);
    if (!project.trust_asked && !project.trusted) return setAskTrust(project);
    setAskTrust(undefined);

    // A folder in a linked worktree means that worktree's branch.
    const branch = place.branch.trim() || (location.worktree === project.path ? "" : location.branch);
    const based = place.base.trim() !== "" && isNew(place.branch, await projects.branches(project.id));
    const where = { project_id: project.id, branch, base: based ? place.base.trim() : "", dir: location.dir };
    const session = await sessions.open({ ...where, ...settings, place: runsIn, ephemeral, new: true });
    const said = draft.text.trim() !== "" || draft.images.length > 0;
    if (said && (await send(session.id, { content: draft.text, images: draft.images }))) draft.forget();

    useUnstarted.setState(unstarted);
    useLastTime.setState({ ...settings, folder: place.folder });
    if (!content.current) return toast("The session has started."); // the user has gone on to something else
    close();
    navigate(sessionPath(session.id));
  }

  const failure = <Failure error={task.error} mended={task.clear} />;
  if (askTrust) {
    return (
      <Dialog key="trust" title={`Trust ${askTrust.name}?`}>
        <div className="stack" ref={showing}>
          <TrustQuestion
            project={askTrust}
            proceed={(answering) => task.run(() => answering().then(start))}
          />
          {failure}
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="New session" className="wide">
      <form
        ref={showing}
        className="launch stack"
        onSubmit={(event) => {
          event.preventDefault();
          task.run(start);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.requestSubmit();
        }}
      >
        <FolderField place={place} change={setPlace} />
        <BranchFields place={place} change={setPlace} autoFocus={hadFolder} />
        <PromptBox
          draft={draft}
          takesImages={agent?.capabilities.images ?? true}
          field={{ "aria-label": "Prompt", placeholder: "What should the agent do?" }}
          settings={
            agent && (
              <>
                <Pickers
                  settings={{ ...settings, place: runsIn }}
                  change={(changed) => setChosen({ ...settings, ...changed })}
                />
                <PlacePicker value={runsIn} change={setRunsIn} />
              </>
            )
          }
        />
        {failure}
        <div className="row">
          <label
            className="row grow muted small"
            title="Kept out of history and search, and erased when it is stopped"
          >
            <input
              type="checkbox"
              checked={ephemeral}
              onChange={(event) => useUnstarted.setState({ ephemeral: event.target.checked })}
            />
            Ephemeral
          </label>
          <kbd className="wide-only">{MOD} Enter</kbd>
          <Button type="submit" variant="primary" disabled={task.busy}>
            {task.busy ? "Starting…" : "Start"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** The scripted agent is the daemon's default until the user names one, but a real one is what they came for. */
function firstChoice(agents: Agent[], inUse: string | undefined): Agent | undefined {
  const found = agents.filter((agent) => agent.found);
  const real = found.filter((agent) => !agent.scripted);
  return (
    real.find((agent) => agent.default) ?? found.find(({ name }) => name === inUse) ?? real[0] ?? found[0]
  );
}

function TrustQuestion({
  project,
  proceed,
}: {
  project: Project;
  proceed: (answering: () => Promise<unknown>) => void;
}) {
  const { explanation, answer } = useTrust(project);
  return (
    <>
      {explanation}
      <div className="dialog-actions row wrap">
        <Button onClick={() => proceed(() => answer(false))}>Start without trusting</Button>
        <Button variant="primary" onClick={() => proceed(() => answer(true))}>
          Trust and start
        </Button>
      </div>
    </>
  );
}
