import { useRef, useState } from "react";

/** Runs one piece of work at a time, and keeps why the last one failed, for a Failure. */
export function useTask() {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const running = useRef(false);

  async function run(work: () => Promise<unknown>) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const error = await work().then(
      () => undefined,
      (error) => error,
    );
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run, clear: () => setState(({ busy }) => ({ busy })) };
}
