import { type ComponentType, createContext, Suspense, use } from "react";
import type { ApiError } from "../api/client";
import type { Schemas } from "../api/types";

export interface RemedyProps {
  /** The step that the daemon names as the way past a refusal. */
  remedy: Omit<Schemas["Remedy"], "command"> & { command?: string };
  /** Called once the step is taken. */
  done?: () => unknown;
}

/** The button comes from a context, because its steps open dialogs that show failures in turn. */
export const RemedyContext = createContext<ComponentType<RemedyProps>>(() => null);

export function Remedy(props: RemedyProps) {
  const Step = use(RemedyContext);
  return (
    <Suspense>
      <Step {...props} />
    </Suspense>
  );
}

export const remedyOf = (error: unknown) => (error as Partial<ApiError> | undefined)?.remedy;
