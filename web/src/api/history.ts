import { http, items, result } from "./client";
import type { Query, Schemas } from "./types";

export type Hit = Schemas["SearchHit"];
export type Format = NonNullable<Query<"/sessions/{id}/export">["format"]>;

export const history = {
  sessions: (query: Query<"/sessions">) =>
    items(http.GET("/sessions", { params: { query: { order: "updated", ...query } } })),
  search: (query: Query<"/search">) => items(http.GET("/search", { params: { query } })),
  export: (id: string, format: Format) =>
    result(
      http.GET("/sessions/{id}/export", { params: { path: { id }, query: { format } }, parseAs: "blob" }),
    ),
  import: (file: File) =>
    result(
      http.POST("/import", {
        body: file as never,
        bodySerializer: () => file,
        headers: { "Content-Type": "application/jsonl" },
      }),
    ),
};

export const usage = {
  report: (query: Query<"/usage">) => result(http.GET("/usage", { params: { query } })),
  tools: (query: Query<"/usage/tools">) => items(http.GET("/usage/tools", { params: { query } })),
  budget: () => result(http.GET("/budget")),
  setBudget: (daily_usd: number) => result(http.PATCH("/budget", { body: { daily_usd } })),
};
