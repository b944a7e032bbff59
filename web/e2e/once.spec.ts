// An action does what it says, once.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Note, Task } from "../src/api/board";
import type { Worktree } from "../src/api/review";
import type { Project } from "../src/api/types";
import { button, choose, composer, expect, replies, say, submit, test } from "./fixtures";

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

test("a message is not sent once it is withdrawn, nor while it is edited", async ({ page, daemon, open }) => {
  const session = await daemon.session("slow");
  await open(session);
  const waiting = page.locator("[aria-label='Waiting message']");

  // The link holds the message up, and lets it through after its withdrawal.
  const delayed = new Promise<unknown>((caught) =>
    page.route("**/messages", (route) => caught(route.request().postDataJSON()), { times: 1 }),
  );
  await say(page, "@say withdrawn");
  const withdrawn = page.waitForResponse((response) => response.request().method() === "DELETE");
  await button(page, "Withdraw").click();
  await withdrawn;
  await daemon.call("POST", `/sessions/${session.id}/messages`, await delayed);

  await say(page, "@hold go");
  await expect(replies(page)).toHaveText(["before"]);
  await say(page, "@say wrong");
  await expect(waiting).toHaveText([/wrong.*queued/]);
  await button(page, "Edit").click();
  await page.getByRole("textbox", { name: "Text" }).fill("@say right");
  daemon.release(session, "go");
  await daemon.reaches(session, "queued");
  await submit(page, "Save");
  await expect(replies(page)).toHaveText(["before after", "right"]);
});

test("a comment is sent with the number that its line has by then", async ({ page, daemon, open }) => {
  const session = await daemon.session("work");
  const write = (...names: string[]) =>
    writeFileSync(
      join(session.cwd, "a.ts"),
      names.map((name) => `function ${name}() {\n  return 1;\n}\n`).join(""),
    );
  write("first", "second");
  await open(session, "/changes");
  await button(page, "Comment on line 3").click();
  await page.keyboard.type("End of first");
  write("inserted", "first", "second");
  await button(page, "Send to demo…").click();
  await expect(page.getByRole("dialog")).toContainText("a.ts, line 6");
  await submit(page, "Send");
  await expect
    .poll(() => daemon.entries(session, "user"))
    .toMatchObject([{ content: expect.stringMatching(/a\.ts:6.*End of first/s) }]);
});

test("New session keeps its branch, and sends no base that it hides", async ({ page, daemon }) => {
  const cwd = daemon.repository();
  for (const name of ["existing", "other"]) execFileSync("git", ["branch", name], { cwd, env: daemon.env });
  const { id } = await daemon.call<Project>("POST", "/projects", { path: cwd });
  await daemon.call("PATCH", `/projects/${id}`, { trusted: true });
  await page.goto(daemon.link());
  const branch = page.getByLabel("Branch", { exact: true });

  await button(page, "Start a session").click();
  await page.getByLabel("Folder", { exact: true }).fill("~/shop");
  await branch.fill("exi");
  await page.getByLabel("Start it from").fill("other");
  await submit(page, "Close");
  await button(page, "Start a session").click();
  await expect(branch).toHaveValue("exi");
  await branch.fill("exis");
  await page.getByRole("option", { name: "existing" }).click();
  await submit(page, "Start");
  await expect(page).toHaveURL(/sessions/);
  const worktree = await daemon.call<Worktree>("GET", `${new URL(page.url()).pathname}/worktree`);
  expect(worktree).toMatchObject({ branch: "existing", base: "main" });
});
