// scripts/screenshot: takes the README's picture from `agentd demo`, with some tasks added for its scripted agent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, type Page, test } from "@playwright/test";
import type { Project } from "../src/api/types";
import { button, region } from "./fixtures";
import { agentd, findProgram, root } from "./programs";

test.use({ viewport: { width: 1440, height: 820 }, colorScheme: "dark" });

test("the demo", async ({ page }) => {
  // With only these on its PATH, the demo finds no real agent.
  const bin = mkdtempSync(join(tmpdir(), "agentd-screenshot-"));
  for (const name of ["git", "sh", "dirname", "sort", "tail"])
    symlinkSync(findProgram(name), join(bin, name));
  const demo = spawn(agentd, ["demo", "--print"], {
    env: { PATH: bin, HOME: bin },
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [line] = await once(createInterface(demo.stdout), "line");
    await page.goto(line.match(/http\S+/)[0]);
    await expect(page).toHaveTitle(/^\(2\)/);
    await expect(page.locator(".session-card.idle")).toBeVisible();

    await runNight(page);
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(root, "docs/dashboard.png") });
  } finally {
    if (demo.pid && demo.kill("SIGINT")) await once(demo, "exit");
    rmSync(bin, { recursive: true });
  }
});

const night: [title: string, description: string, depends_on?: string[]][] = [
  ["Add a licence", "@write LICENSE MIT"],
  ["Write a man page", "@write shipit.1 .TH SHIPIT 1"],
  ["Complete commands in bash", "@write shipit.bash complete -W 'bump latest' shipit"],
  ["Sort pre-releases", "@write lib/version.sh exit 1"],
  ["Read the version from git", "@hold never"],
  ["Bump to a release candidate", "@say later", ["t4"]],
  ["Draft the release notes", "@say later", ["t5"]],
  ["Publish a release", "@say later", ["t7", "t3"]],
];

/** Leaves the board open, with a task in each column. */
async function runNight(page: Page) {
  const token = await page.evaluate(() => JSON.parse(localStorage.getItem("agentd.auth") ?? "").token);
  const headers = { Authorization: `Bearer ${token}` };
  const call = (method: string, path: string, data?: object) =>
    page.request.fetch(new URL(`/api/v1${path}`, page.url()).href, {
      method,
      headers,
      data,
      failOnStatusCode: true,
    });
  const { items }: { items: Project[] } = await (await call("GET", "/projects")).json();
  const project = `/projects/${items[0]?.id}`;

  await call("PATCH", `${project}/board`, { validation: true, goal: "Cut a release with one command" });
  await call("POST", `${project}/grants`, { rule: "Bash(git log *)" });
  for (const [title, description, depends_on] of night)
    await call("POST", `${project}/tasks`, { title, description, depends_on });
  await call("PATCH", `${project}/queue`, {
    enabled: true,
    agent: "demo",
    max_parallel: 4,
    check_retries: 0,
  });
  await page.getByRole("link", { name: "Board" }).click();
  await expect(region(page, "In review").getByRole("listitem")).toHaveCount(3);
  for (const id of ["t1", "t2"]) await call("PATCH", `/tasks/${id}`, { status: "done" });
  await call("POST", `${project}/landings`, { session_ids: ["t1"] });
  await expect(region(page, "Landed")).toContainText("check passed");
  await expect(button(page, "Land")).toBeVisible();
  await expect(region(page, "Pending")).toContainText("stuck behind t4");
}
