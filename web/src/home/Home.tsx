import { Plus } from "lucide-react";
import { useLiveOverview } from "../api/live";
import { useDaemon } from "../api/queries";
import { Slot } from "../app/Slot";
import { useFeatures } from "../app/useFeatures";
import { openNewSession } from "../launch/NewSession";
import { Button } from "../ui/Button";
import { Page } from "../ui/Page";
import { Welcome } from "./Welcome";
import "./home.css";

export function Home() {
  const { homeSections } = useFeatures();
  const empty = useLiveOverview(
    ({ doc }) => doc && Object.keys({ ...doc.sessions, ...doc.tasks, ...doc.needs }).length === 0,
  );
  const host = useDaemon()?.hostname;
  const create = (
    <Button icon={Plus} onClick={() => openNewSession()}>
      New session
    </Button>
  );
  return (
    <Page
      title="Home"
      actions={
        <>
          <span className="host muted truncate narrow-only">{host}</span>
          {empty === false && create}
        </>
      }
    >
      {empty && <Welcome />}
      <Slot of={homeSections} props={{}} />
    </Page>
  );
}
