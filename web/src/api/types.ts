// Short names for the types that `npm run types` generates from the daemon's OpenAPI document.
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** The JSON that a route takes. */
export type Body<P extends keyof paths, M extends keyof paths[P]> = paths[P][M] extends {
  requestBody?: { content: { "application/json": infer B } };
}
  ? B
  : never;

/** The query that a route's GET takes. */
export type Query<P extends keyof paths> = paths[P] extends { get: { parameters: { query?: infer Q } } }
  ? NonNullable<Q>
  : never;

export type Agent = Schemas["Agent"];
export type Alert = Schemas["Alert"];
export type Change = Schemas["Change"];
export type Entry = Schemas["Entry"];
export type Grant = Schemas["Grant"];
export type Image = Schemas["Image"];
export type Message = Schemas["Message"];
export type Project = Schemas["Project"];
export type Question = Schemas["Question"];
export type Quota = Schemas["Quota"];
export type Session = Schemas["Session"];
export type Usage = Schemas["Usage"];

export type Mode = Session["mode"];
export type Status = Session["status"];
export type Settings = Pick<Session, "agent" | "model" | "effort" | "mode">;
export type Answer = Body<"/sessions/{id}/approvals/{request_id}", "post">;
export type Prompt = Body<"/sessions/{id}/messages", "post">;
