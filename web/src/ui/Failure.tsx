import { Notice } from "./Notice";
import { messageOf } from "./toast";

/** Why something could not be loaded, if it could not. */
export function Failure({ error }: { error: unknown }) {
  return error ? <Notice tone="bad">{messageOf(error)}</Notice> : null;
}
