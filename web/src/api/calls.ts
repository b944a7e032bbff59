import { byId, http, items, result, sender } from "./client";
import type { Answer, Body } from "./types";

export const daemon = {
  info: () => result(http.GET("/daemon")),
  checkToken: (token: string) => http.GET("/daemon", { headers: { Authorization: `Bearer ${token}` } }),
  agents: () => items(http.GET("/agents")),
  exchange: (code: string) => result(http.POST("/auth/exchange", { body: { code } })),
  folders: (path: string) => items(http.GET("/folders", { params: { query: { path } } })),
  locate: (path: string) => result(http.GET("/locate", { params: { query: { path } } })),
};

export const projects = {
  add: (path: string) => result(http.POST("/projects", { body: { path } })),
  change: sender("patch", "/projects/{id}"),
  remove: (id: string) => http.DELETE("/projects/{id}", byId(id)),
  commands: (id: string) => result(http.GET("/projects/{id}/commands", byId(id))),
  branches: (id: string) => items(http.GET("/projects/{id}/branches", byId(id))),
};

export const grants = {
  list: (project: string) => items(http.GET("/projects/{id}/grants", byId(project))),
  add: (project: string, rule: string) =>
    http.POST("/projects/{id}/grants", { ...byId(project), body: { rule } }),
  remove: (id: string) => http.DELETE("/grants/{id}", byId(id)),
};

export const sessions = {
  open: (body: Body<"/sessions", "post">) => result(http.POST("/sessions", { body })),
  get: (id: string) => result(http.GET("/sessions/{id}", byId(id))),
  change: sender("patch", "/sessions/{id}"),
  remove: (id: string) => http.DELETE("/sessions/{id}", byId(id)),
  interrupt: (id: string) => http.POST("/sessions/{id}/interrupt", byId(id)),
  stop: (id: string) => http.POST("/sessions/{id}/stop", byId(id)),
  restart: (id: string, agent: string) =>
    http.POST("/sessions/{id}/restart", { ...byId(id), body: { agent } }),
  answer: (id: string, request_id: string, body: Answer) =>
    http.POST("/sessions/{id}/approvals/{request_id}", { params: { path: { id, request_id } }, body }),
  stopJob: (id: string, job_id: string) =>
    http.POST("/sessions/{id}/jobs/{job_id}/stop", { params: { path: { id, job_id } } }),
  files: (id: string, q: string) =>
    items(http.GET("/sessions/{id}/files", { params: { path: { id }, query: { q } } })),
};

export const entries = {
  page: (id: string, query: { before?: number; after?: number; limit?: number }) =>
    items(http.GET("/sessions/{id}/entries", { params: { path: { id }, query } })),
  whole: (id: string, index: number) =>
    result(http.GET("/sessions/{id}/entries/{index}", { params: { path: { id, index } } })),
};

export const messages = {
  send: sender("post", "/sessions/{id}/messages"),
  /** New content also queues a failed message again. */
  change: (id: string, message_id: string, body: Body<"/sessions/{id}/messages/{message_id}", "patch">) =>
    http.PATCH("/sessions/{id}/messages/{message_id}", { params: { path: { id, message_id } }, body }),
  /** Also one that is still on its way to the daemon. */
  withdraw: (id: string, message_id: string, signal?: AbortSignal) =>
    http.DELETE("/sessions/{id}/messages/{message_id}", {
      params: { path: { id, message_id }, query: { ahead: true } },
      signal,
    }),
};

export const terminals = {
  list: (id: string) => items(http.GET("/sessions/{id}/terminals", byId(id))),
  open: (id: string) => result(http.POST("/sessions/{id}/terminals", byId(id))),
  close: (id: string, terminal_id: string) =>
    http.DELETE("/sessions/{id}/terminals/{terminal_id}", { params: { path: { id, terminal_id } } }),
};
