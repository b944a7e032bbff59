import { useRef, useState } from "react";
import { messageOf } from "./toast";

/** Runs one piece of work at a time, and keeps why the last one failed. */
export function useTask() {
  const [state, setState] = useState({ busy: false, error: "" });
  const running = useRef(false);

  async function run(work: () => Promise<unknown>) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, error: "" });
    const error = await work().then(() => "", messageOf);
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}
