// Nothing typed is lost.
import type { Board, Handoff, Task } from "../src/api/board";
import type { Project } from "../src/api/types";
import {
  button,
  composer,
  conversation,
  expect,
  expectAccessible,
  expectToFit,
  say,
  submit,
  test,
} from "./fixtures";

test("a form keeps what was typed, and shows both sides of what another changed too", async ({
  page,
  daemon,
}) => {
  const project = `/projects/${(await daemon.call<Project>("POST", "/projects", { path: daemon.repository() })).id}`;
  await daemon.call("POST", `${project}/tasks`, { title: "Done before" });
  await daemon.call("PATCH", "/tasks/t1", { status: "done" });
  await page.goto(daemon.link(`${project}/board`));
  const description = page.getByRole("textbox", { name: "Description" });

  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Store the cart");
  await page.getByRole("checkbox", { name: "t1 Done before" }).check();
  await page.mouse.click(5, 400);
  await page.keyboard.press("Control+K");
  await expect(page.getByRole("dialog", { name: "Command palette" })).toBeVisible();
  await page.keyboard.press("Escape");
  await description.fill("In SQLite");
  await page.reload();
  await button(page, "New task").click();
  await submit(page, "Add");

  await button(page, "Store the cart").click();
  await description.fill("In SQLite\nWith an index");
  await page.keyboard.press("Escape");
  await daemon.call("PATCH", "/tasks/t2", { description: "In SQLite\nIn cents" });
  await button(page, "Store the cart").click();
  await daemon.call("PATCH", "/tasks/t2", { priority: 1 });
  await submit(page, "Save");
  await expect(page.getByRole("region", { name: "Both changed: Description" })).toContainText(
    /In cents.*With an index/,
  );
  await page.setViewportSize({ width: 390, height: 800 });
  await expectToFit(page);
  await expectAccessible(page);
  await submit(page, "Keep both");
  await submit(page, "Save");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await daemon.call<Task>("GET", "/tasks/t2")).toMatchObject({
    description: "In SQLite\nIn cents\nWith an index",
    priority: 1,
    depends_on: ["t1"],
  });

  await page.setViewportSize({ width: 1360, height: 860 });
  await button(page, "Edit the goal and instructions").click();
  await page.getByRole("textbox", { name: "Goal" }).fill("Mine");
  await daemon.call("PATCH", `${project}/board`, { instructions: "Theirs", validation: true });
  await submit(page, "Save");
  await expect
    .poll(() => daemon.call<Board>("GET", `${project}/board`))
    .toMatchObject({ goal: "Mine", instructions: "Theirs", validation: true });

  await page.goto(`${daemon.url}${project}/board/handoffs`);
  await button(page, "Write one").click();
  await page.getByRole("textbox", { name: "Summary" }).fill("Mine");
  await page.getByRole("textbox", { name: "Context" }).fill("Only mine");
  await daemon.call("POST", `${project}/handoff`, { last_summary: "Theirs" });
  await submit(page, "Save");
  await submit(page, "Take theirs");
  await submit(page, "Save");
  await expect
    .poll(() => daemon.call<{ handoff: Handoff }>("GET", `${project}/handoff`))
    .toMatchObject({ handoff: { last_summary: "Theirs", key_context: "Only mine" } });
});

test("words beside a request reach the agent with either answer, and leave with their session", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("words", "@bash touch made", { ephemeral: true });
  await open(session);
  await button(page, "Say why…").click();
  await page.keyboard.type("@say but only once");
  await button(page, "Allow").click();
  await expect(page.locator(".entry.user").last()).toContainText("but only once");
  await daemon.reaches(session, "idle");

  await say(page, "@ask Which store?|Postgres|SQLite");
  await page.getByRole("textbox", { name: "Your own answer" }).fill("Flat files");
  await page.keyboard.press("Enter");
  await expect(conversation(page)).toContainText("Which store? Flat files");
  await daemon.reaches(session, "idle");

  await daemon.call("PATCH", `/sessions/${session.id}`, { mode: "plan" });
  await say(page, "@plan Rename the cart");
  await conversation(page).getByRole("button", { name: "Edit", exact: true }).click(); // not the queued message's
  await page.getByRole("textbox", { name: "Plan" }).fill("Rename the basket");
  await button(page, "Keep planning").click();
  await expect
    .poll(async () => (await daemon.entries(session, "approval_request")).at(-1))
    .toMatchObject({ decision: "deny", message: expect.stringContaining("Rename the basket") });

  await composer(page).fill("a secret");
  const stored = () => page.evaluate(() => JSON.stringify(localStorage));
  expect(await stored()).toContain("a secret");
  await daemon.call("POST", `/sessions/${session.id}/stop`);
  await expect.poll(stored).not.toContain("a secret");
});
