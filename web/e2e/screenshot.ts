// scripts/screenshot: takes the README's picture from `agentd demo`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "@playwright/test";
import { agentd, findProgram, root } from "./programs";

test.use({ viewport: { width: 1440, height: 900 }, colorScheme: "dark" });

test("the demo", async ({ page }) => {
  // With only these on its PATH, the demo finds no real agent.
  const bin = mkdtempSync(join(tmpdir(), "agentd-screenshot-"));
  for (const name of ["git", "sh"]) symlinkSync(findProgram(name), join(bin, name));
  const demo = spawn(agentd, ["demo", "--print"], {
    env: { PATH: bin, HOME: bin },
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [line] = await once(createInterface(demo.stdout), "line");
    await page.goto(line.match(/http\S+/)[0]);
    await expect(page).toHaveTitle(/^\(2\)/);
    await expect(page.locator(".session-card.idle")).toBeVisible();

    await page.getByRole("article", { name: "Run this command?" }).getByRole("link").click();
    await page.getByRole("button", { name: "Open beside" }).click();
    await page.getByRole("menuitem", { name: "release-tags" }).click();
    await expect(page.getByRole("article")).toHaveCount(2);
    await expect(page.locator(".diff [class^=hljs]").first()).toBeAttached();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(root, "docs/dashboard.png") });
  } finally {
    if (demo.kill("SIGINT")) await once(demo, "exit");
    rmSync(bin, { recursive: true });
  }
});
