// The official TypeScript client, as an outside agent.
import { writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Daemon } from "./daemon";
import { expect, test } from "./fixtures";
import { agentd } from "./programs";

const transports = {
  http: (daemon: Daemon, token: string) =>
    new StreamableHTTPClientTransport(new URL(`${daemon.url}/mcp`), {
      requestInit: { headers: { Authorization: `Bearer ${token}` } },
    }),
  stdio: (daemon: Daemon, token: string) =>
    new StdioClientTransport({ command: agentd, args: ["mcp"], env: { ...daemon.env, AGENTD_TOKEN: token } }),
};

type Values = Record<string, unknown>;

async function join(daemon: Daemon, transport: keyof typeof transports, repository: string) {
  const project = await daemon.call<{ id: string }>("POST", "/projects", {
    path: daemon.repository(repository),
  });
  const { token } = await daemon.call<{ token: string }>("POST", "/auth/tokens", { project_id: project.id });
  const client = new Client({ name: "typescript", version: "1" });
  await client.connect(transports[transport](daemon, token));

  const used = new Set<string>();
  const identity: Values = {};
  const attempt = (name: string, values: Values) => {
    used.add(name);
    return client.callTool({ name, arguments: name === "get_help" ? values : { ...identity, ...values } });
  };
  const call = async (name: string, values: Values = {}) => {
    const result = await attempt(name, values);
    expect(result.isError, JSON.stringify(result.content)).toBeFalsy();
    return result.structuredContent as Values;
  };
  const refused = async (name: string, values: Values) => {
    const result = await attempt(name, values);
    expect(result.isError, `${name} was allowed`).toBe(true);
    return (result.structuredContent as Values).code;
  };
  const worker = await call("start_work_session", { role: "tester" });
  identity.worker_id = worker.worker_id;
  const uri = `agentd://projects/${project.id}/handoff`;
  return { client, project, token, worker, uri, used, call, refused };
}

/** Lands a branch of the project "shop", and gives the id of the check that it passed. */
async function checked(daemon: Daemon, project: string) {
  writeFileSync(joinPath(daemon.repository(), ".agentd.toml"), 'check = "echo all is well"');
  await daemon.call("PATCH", `/projects/${project}`, { trusted: true });
  const session = await daemon.session("tank", "@write tank.txt full");
  await daemon.reaches(session, "idle");
  const { items } = await daemon.call<{ items: Values[] }>("POST", `/projects/${project}/landings`, {
    session_ids: [session.id],
  });
  const landing = () => daemon.call<Values>("GET", `/landings/${items[0]?.id}`);
  await expect.poll(landing).toMatchObject({ state: "landed" });
  return (await landing()).check_id;
}

for (const transport of ["http", "stdio"] as const) {
  test(`an outside agent uses every tool over ${transport}`, async ({ daemon }) => {
    const session = await daemon.session("zoo", "@say the walrus is grey");
    await daemon.indexed("walrus", 2);
    const { client, project, worker, uri, used, call } = await join(daemon, transport, "shop");
    expect(worker).toMatchObject({ next_action: null, counts: { open_tasks: 0 } });

    const task = await call("add_task", { title: "Feed the walrus", priority: 1 });
    expect(await call("heartbeat", { activity: "feeding" })).toMatchObject({
      next_action: { task: { id: task.id } },
    });
    await call("update_task", { task_id: task.id, status: "in_progress" });
    expect(await call("list_tasks")).toMatchObject({
      items: [{ status: "in_progress", assignee: worker.persona }],
    });
    expect(await call("claim_files", { paths: ["src/**", "README.md"] })).toEqual({
      held: ["src/**", "README.md"],
    });
    expect(await call("release_files", { paths: ["README.md"] })).toEqual({ released: ["README.md"] });
    expect((await call("list_workers")).items).toContainEqual(
      expect.objectContaining({ persona: worker.persona, activity: "feeding", files: ["src/**"] }),
    );
    const note = await call("add_note", { kind: "question", content: "Which fish?" });
    expect(await call("resolve_note", { note_id: note.id, answer: "Clams" })).toMatchObject({
      status: "resolved",
    });

    const updates: string[] = [];
    client.setNotificationHandler(
      ResourceUpdatedNotificationSchema,
      ({ params }) => void updates.push(params.uri),
    );
    await client.subscribeResource({ uri });
    expect(
      await call("session_save_handoff", { key_context: "It eats clams", expected_version: 0 }),
    ).toMatchObject({ version: 1, uri });
    await expect.poll(() => updates).toContain(uri);
    expect(await call("session_load_context")).toMatchObject({ handoff: { key_context: "It eats clams" } });
    expect((await client.listResources()).resources).toMatchObject([{ uri }]);
    expect(JSON.stringify(await client.readResource({ uri }))).toContain("It eats clams");
    expect(JSON.stringify(await client.getPrompt({ name: "resume_session" }))).toContain("It eats clams");

    const record = await call("session_store", { content: "A walrus diary", tags: ["zoo"] });
    expect(await call("session_list")).toMatchObject({ items: [{ id: record.id }, { id: session.id }] });
    expect(await call("session_get", { id: record.id })).toMatchObject({ content: "A walrus diary" });
    expect(await call("search_history", { query: "walrus" })).toMatchObject({
      items: [{ session_id: session.id }, { session_id: session.id }],
      records: [{ id: record.id }],
    });
    expect(await call("get_token_usage")).toMatchObject({ measured: false });
    const log = await call("read_check_log", { id: await checked(daemon, project.id) });
    expect(log.text).toContain("all is well");
    expect(JSON.stringify(await call("get_help", { topic: "claims" }))).toContain("It locks nothing");
    expect(JSON.stringify(await call("end_work_session"))).toContain("src/**");
    expect(await daemon.call("GET", `/tasks/${task.id}`)).toMatchObject({ status: "pending" });

    const { tools } = await client.listTools();
    expect([...used].sort()).toEqual(tools.map(({ name }) => name).sort());
    await client.close();
  });

  test(`a project's token gets nothing of another project over ${transport}`, async ({ daemon }) => {
    const session = await daemon.session("vault", "@say the secret is out");
    await daemon.indexed("secret", 2);
    const owner = await join(daemon, transport, "shop");
    const task = await owner.call("add_task", { title: "A secret task" });
    const note = await owner.call("add_note", { kind: "idea", content: "A secret idea" });
    const record = await owner.call("session_store", { content: "A secret record" });
    await owner.call("session_save_handoff", { key_context: "A secret handoff" });
    await owner.call("claim_files", { paths: ["README.md"] });

    const { client, token, call, refused } = await join(daemon, transport, "blog");
    const seen = [
      await call("start_work_session", { mode: "full" }),
      await call("list_tasks", { status: "all" }),
      await call("list_workers"),
      await call("session_list"),
      await call("session_load_context"),
      await call("search_history", { query: "secret" }),
      await client.listResources(),
    ];
    expect(JSON.stringify(seen)).not.toMatch(new RegExp(`secret|${owner.project.id}|${session.id}`));
    await call("claim_files", { paths: ["README.md"] });

    for (const { id } of [task, note, record, session])
      expect(await refused("session_get", { id })).toBe("unknown_id");
    expect(await refused("update_task", { task_id: task.id, status: "cancelled" })).toBe("unknown_task");
    expect(await refused("add_task", { title: "After it", depends_on: [task.id] })).toBe("unknown_task");
    expect(await refused("resolve_note", { note_id: note.id })).toBe("unknown_note");
    expect(await refused("list_tasks", { worker_id: owner.worker.worker_id })).toBe("unknown_worker");
    const project = owner.project.id;
    expect(await refused("read_check_log", { id: await checked(daemon, project) })).toBe("unknown_check");
    expect(await refused("start_work_session", { project })).toBe("unknown_project");
    expect(await refused("session_load_context", { project })).toBe("unknown_project");
    expect(await refused("session_save_handoff", { project, last_summary: "mine" })).toBe("unknown_project");
    await expect(client.readResource({ uri: owner.uri })).rejects.toThrow("project");
    await expect(client.subscribeResource({ uri: owner.uri })).rejects.toThrow("project");
    await expect(client.getPrompt({ name: "resume_session", arguments: { project } })).rejects.toThrow(
      "project",
    );
    const api = await fetch(`${daemon.url}/api/v1/sessions`, {
      headers: { Authorization: `Bearer ${token}` },
    });
    expect(await api.json()).toMatchObject({ code: "token_limited" });
    await Promise.all([client.close(), owner.client.close()]);
  });
}
