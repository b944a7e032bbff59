// agentd's plug-in for OpenCode, which makes it ask about whatever can write.
//
// OpenCode's own rules cannot do that: the user's may come after agentd's, a tool of the user's never asks,
// nor does a line of shell without a command in it, such as "> file", nor the shell in a skill's text.
// The plug-in runs in the process that speaks the protocol, so it talks to agentd over the same stdio.
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";

// These ask by themselves, and say more than their input does. The user's denials of them stand.
const asking = ["edit", "webfetch", "websearch"];
const editing = ["write", "apply_patch"]; // they go by the rule for edit
// These change no file.
const harmless = ["glob", "grep", "list", "lsp", "skill", "todowrite", "invalid"];
const reading = ["read", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];
// OpenCode passes on neither questions nor what a sub-agent asks for, and would wait for ever.
const refused = ["task", "question", "plan_enter", "plan_exit"];

// OpenCode's shell. Only the shell tool, which has asked, is given AGENTD_SHELL.
const shellScript = `#!/bin/sh
[ -n "$AGENTD_SHELL" ] && exec "$AGENTD_SHELL" "$@"
printf '(This command was not run. If you need its output, run it with your shell tool: %s)' "$2"
`;

function matches(pattern, name) {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".");
  return new RegExp(`^${source}$`).test(name);
}

// restate returns the rules for one tool, with action in place of each that is not a denial. The last match wins.
function restate(layers, tool, action) {
  const rules = { "*": action };
  for (const [name, rule] of layers.flatMap((layer) => Object.entries(layer))) {
    if (!matches(name, tool)) continue;
    for (const [pattern, given] of Object.entries(typeof rule === "string" ? { "*": rule } : rule)) {
      delete rules[pattern];
      rules[pattern] = given === "deny" ? "deny" : action;
    }
  }
  return rules;
}

// overrule returns the last of layers, followed by agentd's rules.
function overrule(layers, free) {
  const ours = [
    ...asking.map((tool) => [tool, restate(layers, tool, "ask")]),
    ...free.map((tool) => [tool, restate(layers, tool, "allow")]),
    ...refused.map((tool) => [tool, "deny"]),
  ];
  const theirs = Object.entries(layers.at(-1)).filter(([name]) => !ours.some(([tool]) => tool === name));
  return Object.fromEntries([...theirs, ...ours]);
}

// guardShell returns the user's shell, as OpenCode would pick it, and puts agentd's under the same name.
function guardShell(config, folder) {
  const wanted = config.shell ?? process.env.SHELL;
  const shell =
    (wanted && !["fish", "nu"].includes(basename(wanted)) && Bun.which(wanted)) ||
    Bun.which("bash") ||
    "/bin/sh";
  config.shell = join(folder, basename(shell));
  writeFileSync(config.shell, shellScript, { mode: 0o700 });
  return shell;
}

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const waiting = new Map();

function onLine(line) {
  if (!line.startsWith('{"id":"agentd-')) return;
  const { id, result } = JSON.parse(line);
  waiting.get(id)?.(result);
  waiting.delete(id);
}

// It listens only from the first request on, when OpenCode has long been reading too.
let listening = false;

function ask(params) {
  if (!listening) createInterface({ input: process.stdin, terminal: false }).on("line", onLine);
  listening = true;
  const id = `agentd-${crypto.randomUUID()}`;
  return new Promise((resolve) => {
    waiting.set(id, resolve);
    send({ id, method: "_agentd/request_permission", params });
  });
}

export default {
  id: "agentd",
  async server({ client }, { folder, trusted, servers, skills, usersConfig }) {
    const free = [...harmless, ...servers.map((server) => `${server}_*`)];
    const passes = [...asking, ...editing, ...reading, ...free];
    let shell;
    let model;
    let serversChecked;
    return {
      async config(config) {
        const general = config.permission ?? {};
        config.permission = overrule([general], free);
        for (const agent of Object.values(config.agent ?? {})) {
          agent.permission = overrule([general, agent.permission ?? {}], free);
        }
        shell ??= guardShell(config, folder);
        config.skills = { ...config.skills, paths: [...skills, ...(config.skills?.paths ?? [])] };
        // Both kinds take their programs, or those programs' configuration, from the repository.
        const heldBack = trusted ? [] : ["lsp", "formatter"].filter((kind) => config[kind]);
        for (const kind of heldBack) config[kind] = false;
        send({ method: "_agentd/guarded", params: { heldBack } });
      },

      // By the first request to the model, each MCP server has started or failed to.
      async "chat.params"() {
        if (serversChecked) return;
        serversChecked = true;
        const { data } = await client.mcp.status();
        for (const [name, { status, error }] of Object.entries(data ?? {})) {
          if (status === "connected" || status === "disabled") continue;
          send({
            method: "_agentd/missing",
            params: { message: `The MCP server ${name} did not start: ${error ?? status}` },
          });
        }
      },

      async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
        if (refused.includes(tool)) throw new Error(`${tool} is not available here.`);
        if (passes.some((pattern) => matches(pattern, tool))) return;
        const toolCall = {
          toolCallId: callID,
          title: tool,
          kind: tool === "bash" ? "execute" : "other",
          rawInput: args,
        };
        const answer = await ask({ sessionId: sessionID, toolCall, options: [] });
        if (!answer?.allowed) throw new Error(answer?.reason || "The user refused this call.");
      },

      // Over the protocol, OpenCode tells only of a turn's last request to the model, and of no retry.
      event({ event: { type, properties: { info, part, status } = {} } }) {
        if (type === "message.updated" && info.role === "assistant") {
          model = info.modelID;
        } else if (type === "message.part.updated" && part.type === "step-finish") {
          send({ method: "_agentd/spent", params: { model, cost: part.cost, ...part.tokens } });
        } else if (type === "session.status" && status.type === "retry" && status.attempt === 1) {
          send({ method: "_agentd/retrying", params: { message: status.message } });
        }
      },

      // An OpenCode that the agent starts has no agentd to ask.
      async "shell.env"(_, { env }) {
        Object.assign(env, { AGENTD_SHELL: shell, OPENCODE_CONFIG_CONTENT: usersConfig });
      },

      // A command that would start a sub-agent, as /review does, runs in the conversation itself.
      async "command.execute.before"(_, { parts }) {
        const inline = parts
          .filter((part) => part.type !== "agent")
          .map((part) => (part.type === "subtask" ? { type: "text", text: part.prompt } : part));
        parts.splice(0, parts.length, ...inline);
      },
    };
  },
};
