import type { Project } from "../src/api/types";
import { button, conversation, expect, expectAccessible, replies, test } from "./fixtures";

test("a first visit leads to a first reply from Claude Code", async ({ page, daemon }) => {
  const repository = daemon.repository();
  const { code } = await daemon.call<{ code: string }>("POST", "/auth/codes");
  await page.goto(`${daemon.url}/#code=${code}`);

  const agents = page.getByRole("list", { name: "Agents" }).getByRole("listitem");
  await expect(agents.filter({ hasText: /^claude/ })).toContainText(/\d+\.\d+\.\d+/);
  await expect(agents.filter({ hasText: /^codex/ })).toContainText("not found");
  expect(page.url()).toBe(`${daemon.url}/`);
  await expectAccessible(page);

  await button(page, "Start a session").click();
  await page.getByLabel("Prompt").fill("@say Hello from the model");
  await page.getByLabel("Folder", { exact: true }).fill(daemon.home);
  await button(page, "Start").click();
  await expect(page.getByRole("alert")).toContainText("git repository");

  await page.getByLabel("Folder", { exact: true }).fill(repository.slice(0, -2));
  await page.getByRole("option", { name: repository }).click();
  await page.getByLabel("Branch", { exact: true }).fill("greeting");
  await expect(button(page, "Agent: claude")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Start").click();
  await button(page, "Trust and start").click();

  await expect(replies(page)).toHaveText(["Hello from the model"]);
  await expect(conversation(page)).toContainText(/Done.* in, .* out · .*\$/);
  await expect(page.getByText(/\d+% context/)).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Sidebar" })).toContainText("greeting");
  const { items } = await daemon.call<{ items: Project[] }>("GET", "/projects");
  expect(items).toMatchObject([{ path: repository, trusted: true }]);
});

test("only a good token signs a browser in, and a bad link does not sign it out", async ({
  page,
  daemon,
}) => {
  await page.goto(daemon.url);
  await page.getByLabel("Or paste a token").fill("wrong");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("token");
  await expectAccessible(page);

  await page.getByLabel("Or paste a token").fill(daemon.token);
  await button(page, "Sign in").click();
  await expect(page.getByText("Welcome to agentd")).toBeVisible();

  await page.goto(`${daemon.url}/sessions/missing#token=wrong`);
  await expect(page.getByText("This session does not exist")).toBeVisible();
  expect(await page.context().cookies()).toEqual([]);
});
