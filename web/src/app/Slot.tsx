import { type ComponentType, createElement, Fragment } from "react";
import { Boundary } from "../ui/Boundary";

/** Renders each component of a list in features.tsx, with the same props. */
export function Slot<P extends object>({ of, props }: { of: ComponentType<P>[]; props: P }) {
  const parts = of.map((part) => createElement(Boundary, null, createElement(part, props)));
  return createElement(Fragment, null, ...parts);
}
