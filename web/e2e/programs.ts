// Where the programs that the tests run are.
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");

export const agentd = process.env.AGENTD_TEST_BINARY ?? join(root, "bin/e2e/agentd");
export const scriptedModel = join(root, "bin/e2e/scripted-model");

/** The project's pinned copy, never the developer's own. */
export const claude = join(
  process.env.AGENTD_TEST_AGENTS ?? join(root, ".tools/agents"),
  `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

export function findProgram(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found)
    throw new Error(`${names[0]} is not on PATH; "scripts/test setup" installs what the tests need`);
  return found;
}
