import { readFileSync } from "node:fs";
import { join } from "node:path";
import { button, composer, conversation, expect, expectAccessible, replies, say, test } from "./fixtures";

test("an approval that is given in one tab clears in another", async ({ page, context, daemon, open }) => {
  const session = await daemon.session("fix", "@bash echo approved > proof.txt");
  await open(session);
  const home = await context.newPage();
  await home.goto(daemon.url);

  const request = (tab: typeof page) => tab.getByRole("article", { name: "Run this command?" });
  await expect(request(page)).toContainText("echo approved > proof.txt");
  await expect(request(home)).toContainText("echo approved > proof.txt");
  await expect(home).toHaveTitle(/^\(1\) /);
  await expectAccessible(home);

  await button(home, "Allow").click();
  await expect(request(page)).toBeHidden();
  await expect(request(home)).toBeHidden();
  await expect(home).toHaveTitle(/^agentd/);
  await expect(replies(page)).toHaveText(["done"]);
  expect(readFileSync(join(session.cwd, "proof.txt"), "utf8")).toBe("approved\n");
});

test("Claude Code goes on in edit mode with a plan as it was edited", async ({ page, daemon, open }) => {
  const session = await daemon.session("plan", "@plan Rename the cart", { agent: "claude", mode: "plan" });
  await open(session);
  const card = page.getByRole("article", { name: "Go ahead with this plan?" });
  await expect(card).toContainText("Rename the cart");

  await card.getByRole("button", { name: "Edit" }).click();
  await card.getByRole("textbox", { name: "Plan" }).fill("Rename the basket instead");
  await page.reload();
  await button(page, "Accept plan").click();

  await expect(conversation(page)).toContainText("Plan accepted");
  await expect(button(page, "Mode: Edit")).toBeVisible();
  await daemon.reaches(session, "idle");
  expect(await (await fetch(`${daemon.modelUrl}/control/requests`)).text()).toContain(
    "Rename the basket instead",
  );
});

test("half-given answers and reasons survive a reload, until they are sent", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("ask", "@ask Which store?|Postgres|SQLite");
  await open(session);
  await page.getByRole("textbox", { name: "Your own answer" }).fill("Flat files");
  await page.reload();
  await button(page, "Answer").click();
  await expect(conversation(page)).toContainText("Which store? Flat files");

  await daemon.reaches(session, "idle");
  await say(page, "@bash rm README.md");
  await button(page, "Say why…").click();
  await page.keyboard.type("Archive it instead");
  await page.reload();
  const reason = page.getByRole("textbox", { name: "What should it do instead?" });
  await expect(reason).toHaveValue("Archive it instead");
  await button(page, "Deny").click();
  await expect(reason).toBeHidden();
  await expect(conversation(page)).toContainText("Archive it instead");
  const drafts = () => Object.keys(localStorage).filter((key) => key.startsWith("agentd.draft."));
  await expect.poll(() => page.evaluate(drafts)).toEqual([]);

  // Codex's result does not repeat the reason, so the card has to.
  await daemon.reaches(session, "idle");
  const headers = { Authorization: `Bearer ${daemon.token}`, "Content-Type": "application/jsonl" };
  const exported = await fetch(`${daemon.url}/api/v1/sessions/${session.id}/export?format=jsonl`, {
    headers,
  });
  const body = (await exported.text()).replaceAll('"output":"Archive it instead"', '"output":"declined"');
  await page.goto("about:blank"); // the import keeps the id, and a page that saw the deletion says so
  await daemon.call("DELETE", `/sessions/${session.id}`);
  await open(await (await fetch(`${daemon.url}/api/v1/import`, { method: "POST", headers, body })).json());
  await expect(conversation(page)).toContainText("You said: Archive it instead");
});

test("the keys answer the card that is being typed in, and no other", async ({ page, daemon }) => {
  const first = await daemon.session("first", "@bash touch one");
  await daemon.reaches(first, "waiting");
  await daemon.session("second", "@write a\u202eb.txt text", { mode: "ask" });
  await page.goto(daemon.link());
  const second = page.getByRole("article", { name: "Change this file?" });
  await expect(second).toContainText("a\\u{202e}b.txt");
  await second.getByRole("button", { name: "Say why…" }).click();
  await page.keyboard.press("Alt+D");
  await expect(second).toBeHidden();
  await expect(page.getByRole("article", { name: "Run this command?" })).toBeVisible();
});

test("the keyboard alone finds, answers and interrupts", async ({ page, daemon }) => {
  const session = await daemon.session("keys", "@ask Which store?|Postgres|SQLite");
  await page.goto(daemon.link());
  await expect(page).toHaveTitle(/^\(1\) /);
  await page.keyboard.press("Alt+J");
  await expect(composer(page)).toBeVisible();

  await expect(button(page, "Answer")).toBeDisabled();
  await page.getByRole("radio", { name: "SQLite" }).press("Space");
  await expectAccessible(page);
  await page.keyboard.press("Alt+A");
  await expect(conversation(page)).toContainText("Which store? SQLite");

  await daemon.reaches(session, "idle");
  await say(page, "@bash rm README.md");
  await expect(button(page, "Deny")).toBeVisible();
  await page.keyboard.press("Alt+D");
  await expect(conversation(page)).toContainText(/denied/i);
  expect(readFileSync(join(session.cwd, "README.md"), "utf8")).toBe("# Shop\n");

  await daemon.reaches(session, "idle");
  await say(page, "@hold never");
  await expect(replies(page).last()).toHaveText("before");
  await page.keyboard.press("Alt+X");
  await expect(conversation(page)).toContainText("Interrupted");

  await page.keyboard.press("Escape");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Approve");
});
