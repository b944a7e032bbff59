import type { Project, Session } from "../src/api/types";
import {
  button,
  conversation,
  expect,
  expectAccessible,
  expectToFit,
  region,
  submit,
  test,
  work,
} from "./fixtures";

test("a session whose task failed has no tick, and a cancelled dependency can be dropped", async ({
  page,
  daemon,
  open,
}) => {
  const path = daemon.repository("shop", { ".agentd.toml": 'check = "test ! -e bad"\n' });
  const project = `/projects/${(await daemon.call<Project>("POST", "/projects", { path })).id}`;
  await daemon.call("PATCH", project, { trusted: true });
  await daemon.call("PATCH", `${project}/queue`, { check_retries: 0, agent: "demo" });
  await daemon.call("POST", `${project}/tasks`, { title: "Break it", branch: "own" });
  await daemon.call("POST", `${project}/tasks`, {
    title: "Next",
    description: "@write next text",
    depends_on: ["t1"],
  });
  const session = await daemon.session("own", "@write bad text");
  await open(session);
  await expect(page.getByRole("alert")).toContainText("Task t1 has failed");
  await expect(page.getByRole("img", { name: "Idle" })).toHaveCount(0);
  await expect(page.locator(".page-header").getByRole("img", { name: "Failed" })).toBeVisible();
  expect((await daemon.get(session)).status).toBe("idle");

  await page.getByRole("link", { name: "Home" }).click();
  await button(page, "Cancel the task").click();
  await expect(page).toHaveTitle(/^agentd/);
  await daemon.call("PATCH", `${project}/queue`, { enabled: true });
  await expect(work(page, "t2")).toContainText("t1 was cancelled");
  await button(page, "Drop the dependency").click();
  await expect(region(page, "Report").getByRole("list", { name: "Ready" })).toContainText("Next");
  await expect(region(page, "Needs you")).toBeHidden();
});

test("a turn that a budget interrupted needs the user, and goes on when it is raised", async ({
  page,
  daemon,
}) => {
  const session = await daemon.session("costly", "", { agent: "claude" });
  await daemon.call("PATCH", `/sessions/${session.id}`, { budget_usd: 0.00001 });
  await daemon.send(session, "@bash echo first @then @hold never");
  await page.goto(daemon.link());
  await expect(region(page, "Needs you")).toContainText("The session's budget of $0.0000");
  await expect(page).toHaveTitle(/^\(1\)/);
  await button(page, "Raise…").click();
  await page.getByLabel("US dollars").fill("5");
  await submit(page, "Save");
  await expect(region(page, "Needs you")).toBeHidden();
  await expect
    .poll(async () => (await daemon.entries(session, "user")).at(-1)?.content)
    .toContain("raised it");
});

test("a session's header has words, and a review's findings go to the author", async ({
  page,
  daemon,
  open,
}) => {
  const author = await daemon.session("work", "@write cart.ts total");
  await daemon.reaches(author, "idle");
  await open(
    await daemon.call<Session>("POST", `/sessions/${author.id}/review`, {
      instructions: "@say The total is a float",
    }),
  );
  await expect(button(page, "Send the findings to the author")).toBeVisible();
  for (const width of [1360, 390]) {
    await page.setViewportSize({ width, height: 800 });
    const words = await page.locator(":is(.session-bar, .session-tools) button:visible").allInnerTexts();
    expect(words.slice(0, 5)).toEqual(["Actions", "Conversation", "Changes", "Run", "Terminal"]);
    expect(words).not.toContain("");
    await expectToFit(page);
  }
  await expectAccessible(page);
  await button(page, "Send the findings to the author").click();
  await expect(page).toHaveURL(new RegExp(author.id));
  await expect(conversation(page)).toContainText(
    /Another agent has reviewed your work.*The total is a float/s,
  );
});

test("the browser finds the dashboard installable", async ({ page, context, daemon }) => {
  await page.goto(daemon.link());
  const browser = await context.newCDPSession(page);
  const { errors, data = "" } = await browser.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const { display, icons } = JSON.parse(data) as { display: string; icons: { src: string; sizes: string }[] };
  expect(display).toBe("standalone");
  for (const { src, sizes } of icons) {
    const decoded = await page.evaluate(async (src) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      return `${image.width}x${image.height}`;
    }, src);
    expect(decoded).toBe(sizes);
  }
  const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});
