import { Button } from "./Button";
import { withoutAdvice } from "./Explained";
import { Notice } from "./Notice";
import { Remedy, remedyOf } from "./remedy";
import { messageOf } from "./toast";

interface Props {
  error: unknown;
  /** The button of a failure that has no remedy. */
  retry?: () => unknown;
  /** Called after its remedy. */
  mended?: () => unknown;
}

/** Why something failed, if it did. Its remedy is a button, in place of the command that the words give. */
export function Failure({ error, retry, mended }: Props) {
  if (!error) return null;
  const remedy = remedyOf(error);
  const button = remedy ? (
    <Remedy remedy={remedy} done={mended} />
  ) : (
    retry && <Button onClick={() => retry()}>Try again</Button>
  );
  return (
    <Notice tone="bad" actions={button}>
      {remedy ? withoutAdvice(messageOf(error)) : messageOf(error)}
    </Notice>
  );
}
