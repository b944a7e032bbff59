import { execFileSync } from "node:child_process";
import { agentd, root, scriptedModel } from "./programs";

export default function build() {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: root, stdio: "inherit" });
  run("go", "build", "-o", scriptedModel, "./daemon/e2e/model/scripted-model");
  if (process.env.AGENTD_TEST_BINARY) return;
  run("npm", "--prefix", "web", "exec", "--", "vite", "build", "web", "--logLevel=warn");
  run("go", "build", "-o", agentd, ".");
}
