import useSWR from "swr";
import { daemon } from "./calls";
import type { Agent } from "./types";

// Answers that several parts share. They are fetched again whenever the daemon comes back.

export function useDaemon() {
  return useSWR("daemon", daemon.info).data;
}

export function useAgents(): Agent[] | undefined {
  return useSWR("agents", daemon.agents).data;
}

export function useAgent(name: string): Agent | undefined {
  return useAgents()?.find((agent) => agent.name === name);
}
