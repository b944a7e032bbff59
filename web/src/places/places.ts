import useSWR from "swr";
import { byId, http, items } from "../api/client";
import type { Agent } from "../api/types";

export const places = {
  list: () => items(http.GET("/places")),
  allow: (place: string, host: string) => http.POST("/places/{id}/hosts", { ...byId(place), body: { host } }),
};

/** Asking reaches out to every other machine, so it is done only where the answer is needed. */
export function usePlaces(needed = true) {
  return useSWR(needed && "places", places.list, { revalidateOnFocus: false }).data;
}

/** Agents as they are in a place: a sandbox holds any of them to plan mode. */
export function useAgentsIn(agents: Agent[] | undefined, place = ""): Agent[] | undefined {
  const needed =
    place !== "" && place !== "host" && agents?.some((agent) => agent.capabilities.plan_in_sandbox);
  const walled = usePlaces(Boolean(needed))?.some(({ name, kind }) => name === place && kind === "sandbox");
  return agents?.map((agent) =>
    walled && agent.capabilities.plan_in_sandbox
      ? { ...agent, capabilities: { ...agent.capabilities, modes: ["plan", ...agent.capabilities.modes] } }
      : agent,
  );
}
