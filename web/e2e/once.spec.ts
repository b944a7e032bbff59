// An action does what it says, once.
import type { Note, Task } from "../src/api/board";
import type { Project } from "../src/api/types";
import { button, choose, composer, expect, replies, test } from "./fixtures";

test("a double click sends, accepts or takes a step once, and an acceptance can be taken back", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("work", "@hold go");
  await open(session);
  await expect(replies(page)).toHaveText(["before"]);
  await composer(page).fill("@say next");
  await button(page, "Queue").dblclick({ delay: 80 });
  await expect(page.getByRole("article", { name: "Waiting message" })).toContainText("queued");
  daemon.release(session, "go");
  await expect(replies(page)).toHaveText(["before after", "next"]);

  const project = `/projects/${(await daemon.call<Project>("POST", "/projects", { path: daemon.repository() })).id}`;
  for (const title of ["First", "Second"]) {
    const { id } = await daemon.call<Task>("POST", `${project}/tasks`, { title });
    await daemon.call("PATCH", `/tasks/${id}`, { status: "review" });
  }
  await daemon.call("POST", `${project}/notes`, { kind: "deployment", content: "Version 2" });
  await page.goto(`${daemon.url}${project}/board`);

  /** Clicks again once the page has changed under the pointer, which is the slowest that a double click can be. */
  const doubleClick = async (name: string, changed: () => Promise<void>) => {
    await button(page, name).first().click();
    await changed();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  const sent: string[] = [];
  page.on(
    "request",
    (request) => request.method() === "PATCH" && sent.push(request.url().split("/").at(-1) ?? ""),
  );
  await doubleClick("Accept", () => expect(button(page, "Accept")).toHaveCount(1));
  await doubleClick("Mark as validating", () => expect(button(page, "Mark as ready")).toBeVisible());
  await choose(page, "Actions for t1", "Put back in review");
  await expect(button(page, "Accept")).toHaveCount(2);
  expect(sent).toEqual(["t1", "n1", "t1"]);
  expect((await daemon.call<Note>("GET", "/notes/n1")).state).toBe("validating");

  await doubleClick("New task", () => expect(page.getByRole("dialog")).toBeVisible());
  await page.getByLabel("Title").fill("The dialog is still open");
});
