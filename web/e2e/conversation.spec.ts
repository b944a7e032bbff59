import { renameSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, choose, conversation, expect, expectAccessible, replies, say, test } from "./fixtures";

const hostile = `
<script>document.title = "owned"</script>

<img src="/raw.png" onerror="document.title = 'owned'"> <iframe src="/frame"></iframe>

[click](javascript:document.title='owned') [data](data:text/html,owned) [api](/api/v1/daemon)
<JavaScript:alert(1)> ![pixel](https://example.com/pixel.png) [docs](https://example.com/docs)

\`\`\`html
<b onclick="alert(1)">code</b>
\`\`\`
`;

test("hostile Markdown stays text", async ({ page, daemon, open }) => {
  const fetched: string[] = [];
  await page.route(
    (url) => !/^\/(assets|api|sessions)\//.test(url.pathname) || url.origin !== daemon.url,
    (route) => {
      fetched.push(route.request().url());
      return route.abort();
    },
  );
  await open(await daemon.session("hostile", `<u>title</u> @say ${hostile}`));

  const reply = replies(page);
  await expect(reply).toContainText('<script>document.title = "owned"</script>');
  await expect(reply.locator(".hljs-name").first()).toHaveText("b");
  await expect(page.locator("#root").locator("script, img, iframe, b, u")).toHaveCount(0);
  const links = await reply
    .getByRole("link")
    .evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  expect(links).toEqual(["https://example.com/pixel.png", "https://example.com/docs"]);
  expect(await page.title()).not.toMatch(/^owned/);
  expect(fetched).toEqual([]);
});

test("each kind of work has its card", async ({ page, daemon, open }) => {
  const steps = [
    "@todo Fix it|Test it",
    "@write src/total.ts export const total = 1;",
    "@bash printf '\\033[31mFAIL\\033[0m cart\\n'; exit 3",
    "@agent say from below",
  ];
  const session = await daemon.session("cards", steps.join(" @then "), { mode: "full" });
  await daemon.reaches(session, "idle");
  await open(session);

  await expect(page.locator(".todos li")).toHaveText(["Fix it", "Test it"]);
  await expect(page.locator(".diff-line.add")).toContainText("export const total = 1;");
  await expect(page.locator(".ansi-red")).toHaveText("FAIL");
  await expect(page.getByRole("button", { name: /^Run printf/ })).toContainText("exit 3");
  await page.getByRole("button", { name: /^Sub-agent/ }).click();
  await expect(page.locator('[data-depth="1"] .markdown')).toHaveText("from below");

  await say(page, "@exit 7");
  await expect(button(page, "Try again")).toBeVisible();
  await expectAccessible(page);
});

test("an error offers a way on, and the message that failed is then delivered", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("", "", { agent: "claude" }); // a worktree would be made again
  renameSync(session.cwd, `${session.cwd}.moved`);
  await open(session);
  await say(page, "@say at last");
  await expect(page.getByRole("article", { name: "Waiting message" })).toContainText("at last");
  await expect(button(page, "Try again")).toBeVisible();

  renameSync(`${session.cwd}.moved`, session.cwd);
  await button(page, "Change agent").click();
  await page.getByRole("menuitemradio", { name: /^demo/ }).click();
  await expect(button(page, "Agent: demo")).toBeVisible();
  await choose(page, "Mode: Edit", "Full access");
  await expect(button(page, "Mode: Full access")).toBeVisible();
  await expect(button(page, "Try again")).toBeVisible();
  await page
    .getByRole("button", { name: /^(Try|Send) again$/ })
    .first()
    .click();
  await expect(replies(page)).toHaveText(["at last"]);
});

test("cut text loads whole on request", async ({ page, daemon, open }) => {
  const session = await daemon.session("cut", `@say ${"word ".repeat(14_000)}THE-END`);
  await daemon.reaches(session, "idle");
  await open(session);
  await expect(replies(page)).toContainText("word");
  await expect(replies(page)).not.toContainText("THE-END");
  await page.locator(".entry.assistant").getByRole("button", { name: "Load all of it" }).click();
  await expect(replies(page)).toContainText("THE-END");

  await conversation(page).press("Home");
  const prompt = page.locator(".prompt");
  await expect(prompt).toHaveText(/^@say .{1000,1500}…Show all$/);
  await prompt.getByRole("button", { name: "Show all" }).click();
  // The list takes no clicks while it scrolls, so it must have begun to before the click looks for its moment.
  const load = prompt.getByRole("button", { name: "Load all of it" });
  await load.scrollIntoViewIfNeeded();
  await expect(load).toBeInViewport();
  await load.click();
  await expect(prompt).toContainText("THE-END");
});

const entry = (page: Page, index: number) => page.locator(`[data-index="${index}"]`);

test("a long conversation pages back without jumping, and follows its end only for a reader who is there", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("long", "@burst 600");
  await daemon.reaches(session, "idle");
  const last = (await daemon.get(session)).entry_count - 1;
  let letThrough = () => {};
  const asked = new Promise<void>((resolve) => {
    letThrough = resolve;
  });
  await page.route("**/entries?before=*", (route) => asked.then(() => route.continue()));
  await open(session);
  await expect(entry(page, last)).toBeInViewport();
  expect(await page.locator(".entry").count()).toBeLessThan(60);

  const { index = 0 } = (await daemon.entries(session, "assistant"))[0] ?? {};
  const oldest = entry(page, index); // the first reply of the newest page
  await conversation(page).hover();
  await expect(async () => {
    await page.mouse.wheel(0, -100_000);
    await expect(conversation(page)).toHaveJSProperty("scrollTop", 0, { timeout: 1000 });
    await expect(oldest).toBeVisible({ timeout: 1000 });
  }).toPass();
  const top = async () => (await oldest.boundingBox())?.y ?? Number.NaN;
  const before = await top();
  letThrough();
  await expect(button(page, "Show earlier")).not.toBeInViewport();
  await expect.poll(async () => Math.abs((await top()) - before)).toBeLessThan(2);

  await daemon.send(session, "@say news");
  await expect.poll(() => daemon.entries(session, "turn_end")).toHaveLength(2);
  await expect(oldest).toBeInViewport();
  await button(page, "Latest").click();
  await expect(replies(page).last()).toHaveText("news");
  await daemon.send(session, "@burst 30");
  await expect.poll(() => daemon.entries(session, "turn_end")).toHaveLength(3);
  await expect(entry(page, (await daemon.get(session)).entry_count - 1)).toBeInViewport();

  await open(session, "?entry=100");
  await expect(page.locator(".entry.linked")).toHaveAttribute("data-index", "100");
  await expect(entry(page, 100)).toBeInViewport();
  await button(page, "Latest").click();
  await expect(entry(page, (await daemon.get(session)).entry_count - 1)).toBeInViewport();
});
