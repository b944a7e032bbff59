import createClient, { type ClientPathsWithMethod, type MethodResponse } from "openapi-fetch";
import { stored } from "../ui/stored";
import type { paths } from "./schema";
import type { Body, Schemas } from "./types";

const BASE = "/api/v1";

/** The token is never a cookie, which the browser would send to every other port of this host. */
export const useAuth = stored("auth", { token: "" });

const bearer = () => `Bearer ${useAuth.getState().token}`;

/** A refusal from the daemon or, with status 0, no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly data?: unknown,
    readonly remedy?: Schemas["Remedy"],
  ) {
    super(message);
  }
}

/** Every route of the daemon, typed. A call throws ApiError unless it succeeds. */
export const http = createClient<paths>({ baseUrl: BASE });

http.use({
  onRequest({ request }) {
    if (!request.headers.has("Authorization")) request.headers.set("Authorization", bearer());
  },
  async onResponse({ request, response }) {
    if (response.ok) return;
    const sentWithCurrent = request.headers.get("Authorization") === bearer();
    if (response.status === 401 && sentWithCurrent && !request.url.endsWith("/auth/exchange")) {
      useAuth.setState({ token: "" });
    }
    const problem: Partial<Schemas["Problem"]> = await response.json().catch(() => ({}));
    const message = problem.detail ?? `The server answered ${response.status} ${response.statusText}.`;
    throw new ApiError(response.status, problem.code ?? "", message, problem.data, problem.remedy);
  },
  onError: ({ request }) =>
    request.signal.reason ??
    new ApiError(0, "unreachable", "agentd is not answering. Start it with `agentd start`."),
});

/** The body of a call's answer. */
export async function result<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** The items of a call that answers with a list. */
export async function items<T>(call: Promise<{ data?: { items: T[] } }>): Promise<T[]> {
  return (await result(call)).items;
}

/** The options of a call to a route with {id} in its path. */
export function byId(id: string) {
  return { params: { path: { id } } };
}

type Http = typeof http;

/** The call that sends JSON to a route with {id} in its path, and gives the body of the answer. */
export function sender<M extends "post" | "patch", P extends ClientPathsWithMethod<Http, M>>(
  method: M,
  path: P,
) {
  return (id: string, body: Body<P, M>, signal?: AbortSignal): Promise<MethodResponse<Http, M, P>> =>
    result(http.request(method, path, { ...byId(id), body, signal } as never) as never);
}

export function openSocket(path: string): WebSocket {
  const url = `${location.origin.replace(/^http/, "ws")}${BASE}${path}`;
  return new WebSocket(url, ["agentd", `bearer.${useAuth.getState().token}`]);
}
