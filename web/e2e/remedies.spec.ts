// Every dead end has its button.
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, expect, expectAccessible, expectToFit, submit, test } from "./fixtures";

test("a refused merge leads through its remedies, and its removed worktree comes back", async ({
  page,
  daemon,
  open,
}) => {
  daemon.repository("shop", { "README.md": "# Shop\n", ".agentd.toml": 'check = "true"' });
  const session = await daemon.session("work", "@write mine.txt text @then @hold go", { mode: "full" });
  await open(session, "/changes");
  await expect(page.getByRole("article", { name: "mine.txt" })).toBeVisible();
  const dialog = page.getByRole("dialog");

  await button(page, "Merge…").click();
  await page.getByLabel("Message").fill("My own words");
  await page.getByLabel("Remove the worktree").check();
  await submit(page, "Merge");
  await expect(dialog.getByRole("alert")).toContainText("wait for its turn to end.");
  await expect(dialog.getByRole("alert")).not.toContainText("agentd interrupt");
  await submit(page, "Interrupt it");
  await daemon.reaches(session, "idle");
  await submit(page, "Merge");
  await submit(page, "Review and trust…");
  await expect(dialog).toContainText("check: true");
  await submit(page, "Trust");
  await submit(page, "Merge");

  await expect(page.getByText("This worktree was removed")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
  const log = execFileSync("git", ["log", "--format=%s"], { cwd: daemon.repository(), env: daemon.env });
  expect(String(log)).toContain("My own words");
  await expectAccessible(page);
  await button(page, "Make the worktree again").click();
  await expect(page.getByText("No changes")).toBeVisible();
});

test("a typo, an unfinished merge and a daemon that is away are each explained", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("work");
  const main = daemon.repository();
  writeFileSync(join(main, ".agentd.toml"), 'chekc = "true');
  await open(session, "/run");
  await expect(page.getByRole("alert")).toContainText(".agentd.toml");
  await expect(button(page, "Try again")).toBeVisible();

  for (const cwd of [main, session.cwd]) {
    writeFileSync(join(cwd, "README.md"), cwd);
    execFileSync("git", ["commit", "-qam", "Change"], { cwd, env: daemon.env });
  }
  spawnSync("git", ["merge", "main"], { cwd: session.cwd, env: daemon.env });
  await page.setViewportSize({ width: 390, height: 800 });
  await open(session, "/changes");
  await expect(page.getByRole("alert")).toContainText("A git merge is not finished");
  await expect(button(page, "Branch actions")).toBeInViewport({ ratio: 1 });
  await expectToFit(page);
  await button(page, "Hand it to the agent").click();
  await expect
    .poll(() => daemon.entries(session, "user"))
    .toMatchObject([{ content: expect.stringContaining("is not finished") }]);

  await page.setViewportSize({ width: 1360, height: 860 });
  await page.getByRole("link", { name: "Home" }).click();
  await daemon.kill();
  await page.goBack();
  await expect(page.getByRole("heading", { name: "Waiting for agentd" })).toBeVisible();
});
