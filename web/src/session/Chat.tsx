import type { Session } from "../api/types";
import { Slot } from "../app/Slot";
import { useFeatures } from "../app/useFeatures";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { Conversation } from "../conversation/Conversation";
import { Notice } from "../ui/Notice";
import { Jobs } from "./Jobs";
import { useMarkRead } from "./unread";
import { Vitals } from "./Vitals";

/** A session's main tab: the conversation, and under it all that it takes to go on with it. */
export function Chat({ session }: { session: Session }) {
  const { sessionNotices } = useFeatures();
  useMarkRead(session);
  return (
    <>
      <Conversation />
      <div className="dock">
        <div className="dock-items stack">
          {session.fault && <Notice tone="bad">{session.fault}</Notice>}
          <Slot of={sessionNotices} props={{ session }} />
          <Jobs session={session} />
          <Queue />
        </div>
        <Composer session={session} />
        <Vitals session={session} />
      </div>
    </>
  );
}
