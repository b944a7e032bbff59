import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import type { Body, Entry, Project, Session } from "../src/api/types";
import { agentd, claude, findProgram, scriptedModel } from "./programs";

/** The built binary in a scratch home of its own, with the pinned Claude Code on a scripted model. */
export class Daemon {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "agentd-web-")));
  readonly home = join(this.scratch, "agentd");
  /** Built from nothing: none of the developer's settings or keys reaches an agent. */
  readonly env: Record<string, string> = {
    HOME: this.scratch,
    AGENTD_HOME: this.home,
    PATH: `${this.scratch}/bin:/usr/bin:/bin`,
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
  };
  url = "";
  token = "";
  modelUrl = "";
  private process?: ChildProcess;
  private model?: ChildProcess;

  async setUp() {
    mkdirSync(join(this.scratch, "bin"));
    symlinkSync(findProgram("git"), join(this.scratch, "bin/git"));
    writeFileSync(join(this.scratch, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");

    const model = spawn(scriptedModel, ["-home", this.scratch], {
      env: this.env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.model = model;
    const [line] = await once(createInterface(model.stdout), "line");
    const { url, env }: { url: string; env: Record<string, string> } = JSON.parse(line);
    this.modelUrl = url;
    Object.assign(this.env, env);

    mkdirSync(this.home, { mode: 0o700 });
    const commands = { claude, codex: join(this.scratch, "not-installed") };
    const config = Object.entries(commands).map(
      ([name, path]) => `[agents.${name}]\ncommand = [${JSON.stringify(path)}]\n`,
    );
    writeFileSync(join(this.home, "config.toml"), config.join(""));
    await this.start();
  }

  /** Starts the daemon: on a free port, and after a kill on the same one. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const started = spawn(agentd, ["start", "--listen", listen], { env: this.env, stdio: "ignore" });
    this.process = started;
    const file = join(this.home, "daemon.json");
    const read = (): { pid?: number; url?: string } =>
      existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    await expect.poll(() => read().pid, { intervals: [20] }).toBe(started.pid);
    this.url = read().url ?? "";
    this.token = readFileSync(join(this.home, "token"), "utf8").trim();
  }

  async kill(signal: NodeJS.Signals = "SIGKILL") {
    const killed = this.process;
    this.process = undefined;
    // A child that never started has no pid, and its signal would go to this process group.
    if (killed?.pid && killed.kill(signal)) await once(killed, "exit");
  }

  async tearDown() {
    try {
      if (!this.process) await this.start(); // to stop the agents that outlived the last one
      await this.call("POST", "/daemon/stop", {});
    } finally {
      await this.kill("SIGTERM");
      if (this.model?.pid) this.model.kill();
      rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  /** An address of the dashboard that also signs the browser in. */
  link(path = "/"): string {
    return `${this.url}${path}#token=${this.token}`;
  }

  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : (undefined as T);
  }

  /** Makes a repository with one commit, unless it exists, and gives its path. */
  repository(
    name = "shop",
    files: Record<string, string> = { "README.md": "# Shop\n", "src/cart.ts": "export {};\n" },
  ): string {
    const path = join(this.scratch, name);
    if (existsSync(path)) return path;
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      writeFileSync(join(path, file), text);
    }
    for (const args of ["init -q -b main", "add .", "commit -q -m Start"]) {
      execFileSync("git", args.split(" "), { cwd: path, env: this.env });
    }
    return path;
  }

  /** Opens a session, with the demo agent unless told otherwise, and sends it a prompt if there is one. */
  async session(
    branch: string,
    prompt = "",
    settings: Partial<Body<"/sessions", "post">> = {},
  ): Promise<Session> {
    const project_id =
      settings.project_id ?? (await this.call<Project>("POST", "/projects", { path: this.repository() })).id;
    const session = await this.call<Session>("POST", "/sessions", {
      project_id,
      branch,
      agent: "demo",
      ...settings,
    });
    if (prompt) await this.send(session, prompt);
    return session;
  }

  send({ id }: Session, content: string) {
    return this.call("POST", `/sessions/${id}/messages`, { content });
  }

  get({ id }: Session): Promise<Session> {
    return this.call("GET", `/sessions/${id}`);
  }

  async entries({ id }: Session, type: Entry["type"]): Promise<Entry[]> {
    const { items } = await this.call<{ items: Entry[] }>("GET", `/sessions/${id}/entries`);
    return items.filter((entry) => entry.type === type);
  }

  /** Waits until the session has a status, with something in its conversation. */
  async reaches(session: Session, status: Session["status"]) {
    await expect
      .poll(() => this.get(session).then((now) => now.entry_count > 0 && now.status), { intervals: [50] })
      .toBe(status);
  }

  /** Waits until a search finds so many entries: the index runs a moment behind. */
  async indexed(q: string, hits: number) {
    const found = async () => (await this.call<{ items: unknown[] }>("GET", `/search?q=${q}`)).items;
    await expect.poll(found, { intervals: [100] }).toHaveLength(hits);
  }

  /** Has a conversation with Claude Code outside agentd. */
  async inTerminal(prompt: string, ...flags: string[]) {
    const cli = spawn(claude, [...flags, "--print", prompt], {
      cwd: this.repository(),
      env: this.env,
      stdio: "ignore",
    });
    expect(await once(cli, "exit")).toEqual([0, null]);
  }

  /** Lets a demo agent that was told "@hold NAME" go on. */
  release(session: Session, name: string) {
    writeFileSync(join(session.cwd, name), "");
  }
}
