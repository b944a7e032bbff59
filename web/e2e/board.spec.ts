import type { Page } from "@playwright/test";
import type { Board, Handoff, Note, Queue, Task } from "../src/api/board";
import type { Project } from "../src/api/types";
import type { Daemon } from "./daemon";
import {
  button,
  choose,
  conversation,
  expect,
  expectAccessible,
  expectToFit,
  region,
  submit,
  test,
} from "./fixtures";

/** Opens a new project's board, and gives the project's route. */
async function openBoard(page: Page, daemon: Daemon, view = "") {
  const { id } = await daemon.call<Project>("POST", "/projects", { path: daemon.repository() });
  await page.goto(daemon.link(`/projects/${id}/board${view}`));
  return `/projects/${id}`;
}

test("tasks are listed, run by the queue in order, and accepted", async ({ page, daemon }) => {
  const project = await openBoard(page, daemon);
  await expectAccessible(page);
  await button(page, "Edit the goal and instructions").click();
  await page.getByRole("textbox", { name: "Goal" }).fill("Check out in one page");
  await page.getByRole("checkbox", { name: "Review finished tasks" }).check();
  await submit(page, "Save");
  await expect(region(page, "Goal")).toContainText("Check out in one page");
  expect(await daemon.call<Board>("GET", `${project}/board`)).toMatchObject({ validation: true });

  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Store the cart");
  await page.getByLabel("Description").fill("@write cart.sql carts");
  await page.getByLabel("Agent").selectOption("demo");
  await submit(page, "Add");
  await page.getByRole("textbox", { name: "Add a task" }).fill("Show the cart");
  await page.keyboard.press("Enter");
  await button(page, "Show the cart").click();
  await page.getByLabel("Description").fill("@hold never");
  await page.getByLabel("Priority").selectOption("1");
  await page.getByLabel("Estimate").fill("90");
  await page.getByLabel("Agent").selectOption("demo");
  await page.getByRole("checkbox", { name: "t1 Store the cart" }).check();
  await expectAccessible(page);
  await submit(page, "Save");
  await expect(region(page, "Pending")).toContainText(/Show the cart.*P1.*1h 30m.*after t1/);

  await button(page, "Store the cart").click();
  await page.getByRole("checkbox", { name: "t2 Show the cart" }).check();
  await submit(page, "Save");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("t2");
  await submit(page, "Cancel");

  await button(page, "Queue settings").click();
  await page.getByLabel("Tasks at a time").fill("3");
  await page.getByRole("combobox", { name: "Mode" }).selectOption("full");
  await page.getByRole("radio", { name: /^Land it/ }).check();
  await page.getByLabel("Land each task on").fill("night");
  await expectAccessible(page);
  await submit(page, "Save");
  await page.getByRole("switch", { name: "Run the queue" }).click();
  await expect(region(page, "In review")).toContainText("Store the cart");
  expect(await daemon.call<Queue>("GET", `${project}/queue`)).toMatchObject({
    enabled: true,
    max_parallel: 3,
  });
  await expectAccessible(page);

  await page.getByRole("link", { name: "Home" }).click();
  await region(page, "Needs you").getByRole("button", { name: "Accept" }).click();
  await expect(region(page, "Needs you")).toBeHidden();
  await page.getByRole("link", { name: "See the tasks" }).click();
  await expect(region(page, "Landed")).toContainText("accepted by you");
  await expect(region(page, "In progress")).toContainText("Show the cart");
  await page.setViewportSize({ width: 390, height: 800 });
  await expectToFit(page);
  await expectAccessible(page);
  await region(page, "In progress").getByTitle("Open its session").click();
  await expect(conversation(page)).toContainText("Show the cart");
  expect((await daemon.call<Task>("GET", "/tasks/t2")).session_id).toBe(page.url().split("/").at(-1));
});

test("an agent's question is answered, its file released, and a deployment advanced", async ({
  page,
  daemon,
}) => {
  const project = await openBoard(page, daemon, "/notes");
  const question = { kind: "question", content: "Postgres or **SQLite**? <img src=x>" };
  const calls = [
    `@tool mcp__agentd__add_note ${JSON.stringify(question)}`,
    '@tool mcp__agentd__claim_files {"paths":["src/**"]}',
  ];
  await daemon.session("store", calls.join(" @then "));
  await expect(region(page, "Present")).toContainText("src/**");
  await expect(button(page, "Notes · 1 for you")).toBeVisible();
  const asked = page.getByRole("listitem", { name: "Question n1" });
  await expect(asked).toContainText("Postgres or SQLite? <img src=x>");

  await button(page, "New note").click();
  await page.getByRole("textbox", { name: "Note" }).fill("Release 2.4 to staging");
  await page.getByLabel("Kind", { exact: true }).selectOption("deployment");
  await submit(page, "Add");
  await button(page, "Mark as validating").click();
  await expect(button(page, "Mark as ready")).toBeVisible();
  await daemon.call("POST", `${project}/notes`, {
    kind: "finding",
    content: "Totals are floats",
    severity: "high",
    file: "src/cart.ts",
  });
  await expectAccessible(page);
  await button(page, "Resolve").click();
  await expect(page.getByRole("listitem", { name: "Finding n3" })).toContainText("Resolved by you");
  await button(page, "It failed").click();
  await expect(region(page, "Deployment")).toBeHidden();

  await button(page, "Answer…").click();
  await page.getByLabel("Your reply").fill("SQLite");
  await submit(page, "Answer");
  await expect(asked).toContainText("Answered by you");
  expect(await daemon.call<Note>("GET", "/notes/n1")).toMatchObject({ status: "resolved", answer: "SQLite" });
  await button(page, "Release src/**").click();
  await expect(region(page, "Present")).not.toContainText("src/**");
  await choose(page, "Actions for n1", "Delete");
  await submit(page, "Delete");
  await expect(asked).toBeHidden();
});

test("a handoff's edit survives a rival's save, and an old version is put back", async ({ page, daemon }) => {
  const project = await openBoard(page, daemon, "/handoffs");
  const save = (fields: Partial<Handoff>) => daemon.call("POST", `${project}/handoff`, fields);
  const handoff = page.getByRole("article", { name: "Handoff" });
  await save({
    last_summary: "The cart is stored",
    open_todos: ["Show it", "Test it"],
    key_context: "Prices are `cents`",
  });
  await expect(handoff).toContainText("The cart is stored");

  await button(page, "Edit").click();
  await page.getByLabel("Summary").fill("The cart is shown");
  await save({ key_context: "Prices are decimals" });
  await submit(page, "Save");
  await expect(handoff).toContainText(/Version 3.*The cart is shown.*Prices are decimals/);

  await button(page, "Earlier version").click();
  await button(page, "Earlier version").click();
  await expect(handoff).toContainText("Version 1 of 3");
  await expectAccessible(page);
  await button(page, "Revert to this").click();
  await expect(handoff).toContainText(/Version 4.*a copy of version 1.*The cart is stored.*cents/);
});
