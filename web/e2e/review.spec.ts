import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import type { Project, Session } from "../src/api/types";
import type { Daemon } from "./daemon";
import {
  button,
  choose,
  conversation,
  expect,
  expectAccessible,
  expectToast,
  expectToFit,
  submit,
  test,
} from "./fixtures";

const cart = `export function total(items: Item[]) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}
`;

/** A trusted project with the given .agentd.toml, and a way to open sessions in it that never ask. */
async function shop(daemon: Daemon, toml = "") {
  const path = daemon.repository("shop", {
    "README.md": "# Shop\n",
    "src/cart.ts": cart,
    ".agentd.toml": toml,
  });
  const { id } = await daemon.call<Project>("POST", "/projects", { path });
  await daemon.call("PATCH", `/projects/${id}`, { trusted: true });
  return {
    id,
    path,
    session: (branch: string, prompt = "") =>
      daemon.session(branch, prompt, { project_id: id, mode: "full" }),
  };
}

async function turn(daemon: Daemon, session: Session, prompt: string) {
  const ended = async () => (await daemon.entries(session, "turn_end")).length;
  const before = await ended();
  await daemon.send(session, prompt);
  await expect.poll(ended, { intervals: [50] }).toBe(before + 1);
  await daemon.reaches(session, "idle");
}

/** Waits for a session's nth message, and stops the tour that the demo agent would answer it with. */
async function hears(daemon: Daemon, session: Session, nth: number) {
  const message = async () => (await daemon.entries(session, "user"))[nth]?.content;
  await expect.poll(message, { intervals: [50] }).toBeDefined();
  await daemon.call("POST", `/sessions/${session.id}/stop`);
  return message();
}

function write(folder: string, file: string, content: string) {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), content);
}

const gitIn =
  (daemon: Daemon, cwd: string) =>
  (...args: string[]) =>
    execFileSync("git", args, { cwd, env: daemon.env, encoding: "utf8" });

const read = (folder: string, file: string) => readFileSync(join(folder, file), "utf8");
const card = (page: Page, path: string) => page.getByRole("article", { name: path, exact: true });

test("a diff is live, and comments on it reach the agent as one message", async ({ page, daemon, open }) => {
  const session = await (await shop(daemon)).session("quantities");
  write(session.cwd, "logo.png", "\0\u0001binary");
  write(session.cwd, "vendor.lock", "a line of a generated file\n".repeat(12_000));
  await open(session, "/changes");
  await expect(card(page, "logo.png")).toContainText("A binary file");
  await expect(card(page, "vendor.lock")).toContainText("This diff is large");

  await turn(daemon, session, "@bash sed -i 's/item.price/item.price * item.quantity/' src/cart.ts");
  await expect(card(page, "src/cart.ts")).toContainText("item.price * item.quantity");
  await card(page, "src/cart.ts").getByRole("button", { name: "Comment on line 3" }).click();
  await page.keyboard.type("Round to cents");
  await expectAccessible(page);

  await page.reload();
  await button(page, "Split").click();
  await expect(page.getByRole("textbox", { name: "Comment on src/cart.ts, line 3" })).toHaveValue(
    "Round to cents",
  );
  await card(page, "logo.png").getByRole("button", { name: "Comment on this file" }).click();
  await page.keyboard.type("Use the SVG");
  await button(page, "Send to demo…").click();
  await expectAccessible(page);
  await submit(page, "Send");
  expect(await hears(daemon, session, 1)).toMatch(
    /logo\.png.*Use the SVG.*src\/cart\.ts:3.*item\.quantity.*Round to cents/s,
  );
  await expect(page.getByText("not sent yet")).toBeHidden();

  await button(page, "Load it").click();
  await expect(card(page, "vendor.lock")).toContainText("a line of a generated file");

  await choose(page, "Changes of: Whole branch", "@bash sed");
  await expect(page.getByRole("article")).toHaveCount(1);
  await expectAccessible(page);
  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "List the files").click();
  await page.getByRole("navigation", { name: "Changed files" }).getByText("cart.ts").click();
  await expect(card(page, "src/cart.ts")).toBeVisible();
  await expectToFit(page);

  await choose(page, "Branch actions", "Choose a reviewer");
  await page.getByRole("radio", { name: "demo" }).check();
  await submit(page, "Start the review");
  await expect(conversation(page)).toContainText("item.quantity");
  await expect(button(page, "Mode: Plan")).toBeVisible();
});

test("the radar warns, one branch merges, and the other is refused and handed over", async ({
  page,
  daemon,
  open,
}) => {
  const project = await shop(daemon, 'check = "test ! -e broken || { echo the build is broken; exit 1; }"');
  const [first, second] = [await project.session("first"), await project.session("second")];
  await page.goto(daemon.link());
  await turn(daemon, first, "@bash echo First > README.md; touch broken");
  await turn(daemon, second, "@bash echo Second > README.md");
  await expect(page.getByRole("region", { name: "Would conflict" })).toContainText("README.md");
  await expectAccessible(page);
  await button(page, "Tell second").click();
  expect(await hears(daemon, second, 1)).toContain("README.md");

  await open(first, "/changes");
  await expect(page.getByText("Would conflict with second in README.md")).toBeVisible();
  await button(page, "Merge…").click();
  await page.getByRole("radio", { name: "Squash" }).check();
  await submit(page, "Merge");
  await expect(page.getByRole("dialog")).toContainText("The check did not pass. Nothing was changed.");
  await expectAccessible(page);
  expect(read(project.path, "README.md")).toBe("# Shop\n");
  await turn(daemon, first, "@bash rm broken");
  await expectToast(page, "Merged first into main, after the check passed", () => submit(page, "Merge"));
  expect(read(project.path, "README.md")).toBe("First\n");

  await open(second, "/changes");
  await button(page, "1 behind").click();
  await submit(page, "Update");
  await expect(page.getByRole("dialog")).toContainText("second conflicts with main. Nothing was changed.");
  await submit(page, "Hand it to demo");
  expect(await hears(daemon, second, 2)).toContain("git merge");

  // The address names a web site, and git goes to a folder.
  const git = gitIn(daemon, project.path);
  const [remote, address] = [join(daemon.scratch, "remote"), "git@forge.invalid:team/shop.git"];
  git("init", "-q", "--bare", remote);
  git("remote", "add", "origin", address);
  git("config", `url.${remote}.insteadOf`, address);
  await choose(page, "Branch actions", "Push");
  await page.getByRole("checkbox", { name: "Open a pull request" }).uncheck();
  await submit(page, "Push");
  await expect(page.getByRole("link", { name: "Open a pull request" })).toHaveAttribute(
    "href",
    /forge\.invalid\/team\/shop\/compare\/main\.\.\.second/,
  );
  expect(git("-C", remote, "show", "second:README.md")).toBe("Second\n");
});

test("Cancel during the check lands nothing, and the radar sees what was done by hand", async ({
  page,
  daemon,
  open,
}) => {
  const project = await shop(daemon, `check = "echo checking; sleep 600"`);
  const git = gitIn(daemon, project.path);
  const session = await project.session("work");
  await turn(daemon, session, "@write README.md Mine");
  await open(session, "/changes");
  await button(page, "Merge…").click();
  await page.getByLabel("Remove the worktree").check();
  await submit(page, "Merge");
  await expect(page.getByRole("dialog").locator(".output")).toContainText("checking");
  await button(page, "Cancel").click();
  // With the index's lock, the look would be in the way of what it waits for.
  await expect
    .poll(() => git("--no-optional-locks", "-C", session.cwd, "status", "--porcelain"))
    .toBe(" M README.md\n");
  expect(read(project.path, "README.md")).toBe("# Shop\n");

  writeFileSync(join(project.path, "README.md"), "By hand\n");
  git(
    "-C",
    project.path,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "-qam",
    "By hand",
  );
  await open(session);
  await expect(page.getByText("Would conflict with main in README.md")).toBeVisible();
});

test("a rewind is undone, and a fork has the files of its moment", async ({ page, daemon, open }) => {
  const session = await (await shop(daemon)).session("work");
  await turn(daemon, session, "@write notes.txt one");
  await turn(daemon, session, "@bash rm notes.txt");
  await open(session);
  const message = page.locator(".entry.user", { hasText: "rm notes.txt" });
  // The list may still move under the pointer, which hides the buttons again.
  const act = (name: string) =>
    expect(async () => {
      if (await page.getByRole("dialog").isVisible()) return; // a click that timed out may have landed
      await message.hover({ timeout: 2000 });
      await message.getByRole("button", { name }).click({ timeout: 2000 });
    }).toPass();

  await act("Rewind to before this message");
  await expect(page.getByRole("dialog")).toContainText(/restore\s+notes.txt/);
  await expectAccessible(page);
  await submit(page, "Rewind");
  await expect(button(page, "Undo the rewind")).toBeVisible();
  await expect(conversation(page)).toContainText("to just before “@bash rm notes.txt”");
  expect(read(session.cwd, "notes.txt")).toContain("one");
  await expectAccessible(page);
  await button(page, "Undo the rewind").click();
  await expect(page.locator(".entry.undone.user")).toHaveCount(0);
  await expect.poll(() => existsSync(join(session.cwd, "notes.txt"))).toBe(false); // the files follow the conversation

  await act("Fork from before this message");
  await page.getByLabel("New branch").fill("second-try");
  await submit(page, "Fork");
  await expect(page).not.toHaveURL(new RegExp(session.id));
  const fork = await daemon.call<Session>("GET", new URL(page.url()).pathname);
  expect([fork.branch, read(fork.cwd, "notes.txt").trim()]).toEqual(["second-try", "one"]);
});

test("a failed set-up is retried, the dev server runs, and a removed worktree's work is kept", async ({
  page,
  daemon,
  open,
}) => {
  const toml = `setup = "echo installing; until test -e go; do sleep 0.1; done; test -e fixed"
dev = "echo listening on $PORT; sleep 600"`;
  const project = await shop(daemon, toml);
  const session = await project.session("work", "@say ready");
  await open(session);
  await expect(conversation(page).locator(".output")).toContainText("installing");
  daemon.release(session, "go");
  await expect(page.getByText("This worktree's set-up failed.")).toBeVisible();
  await expectAccessible(page);

  daemon.release(session, "fixed");
  await page.locator(".dock").getByRole("button", { name: "Retry" }).click();
  await expect(page.getByRole("region", { name: "Set-up" })).toContainText("succeeded");
  await button(page, "Start the dev server").click();
  const dev = page.getByRole("region", { name: "Dev server" });
  await expect(dev).toContainText(/listening on \d+/);
  const port = (await dev.textContent())?.match(/listening on (\d+)/)?.[1];
  await expect(dev.getByRole("link")).toHaveAttribute("href", `http://127.0.0.1:${port}/`);
  await expectAccessible(page);

  await daemon.reaches(session, "idle");
  await page.goto(`${daemon.url}/projects/${project.id}/worktrees`);
  await expect(page.getByRole("row", { name: /^work/ })).toContainText("uncommitted work");
  await expectAccessible(page);
  await button(page, "Remove the worktree of work").click();
  await page.getByRole("checkbox", { name: "Remove it anyway" }).check();
  await submit(page, "Remove");
  await expect(page.getByRole("dialog")).toContainText("refs/agentd/removed/");
  expect(existsSync(session.cwd)).toBe(false);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("row")).toHaveCount(2);
  await expect(page.getByRole("region", { name: "Kept from removed worktrees" })).toContainText(
    "git branch restored/",
  );
});
