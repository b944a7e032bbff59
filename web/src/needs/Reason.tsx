import { Explained, withoutAdvice } from "../ui/Explained";
import { messageOf } from "../ui/toast";

/** Why some work stands where it does, in a few lines. Buttons stand for the commands that the daemon suggests. */
export function Reason({ text = "" }: { text?: string }) {
  const cause = messageOf(withoutAdvice(text));
  if (!cause || cause.startsWith("`agentd ")) return null;
  return (
    <p className="reason clamp small" title={cause}>
      <Explained text={cause} />
    </p>
  );
}
