import {
  button,
  composer,
  conversation,
  expect,
  expectAccessible,
  expectToFit,
  replies,
  test,
} from "./fixtures";

test("a session is renamed, pinned, stopped, restarted, archived and deleted", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("life", "@say hello");
  await open(session);
  await expect(replies(page)).toHaveText(["hello"]);
  const link = page.getByRole("navigation", { name: "Sidebar" }).getByRole("link", { name: "Greeting" });
  const act = async (name: string) => {
    await button(page, "Session actions").click();
    await page.getByRole("menuitem", { name }).click();
  };

  await act("Rename");
  await expect(page.getByLabel("Title")).toBeFocused();
  await page.getByLabel("Title").fill("Greeting");
  await page.keyboard.press("Enter");
  await act("Pin");
  await expect(link.getByRole("img", { name: "Pinned" })).toBeVisible();
  await act("Stop the agent");
  await expect(link.getByRole("img", { name: "Asleep" })).toBeVisible();
  await act("Archive");
  await expect(link).toBeHidden();
  await act("Unarchive");
  await expect(link).toBeVisible();

  await act("Restart");
  await button(page, "Restart").click();
  await expect(replies(page)).toHaveCount(0);

  await act("Delete");
  await button(page, "Delete").click();
  await expect(page).toHaveURL(`${daemon.url}/`);
  await expect(daemon.get(session)).rejects.toThrow("404");
});

test("news is marked unread, found in the palette and read side by side", async ({ page, daemon, open }) => {
  const left = await daemon.session("left", "@say on the left");
  await open(left);
  await expect(replies(page)).toHaveText(["on the left"]);
  const right = await daemon.session("right", "@say on the right");
  const unread = page.getByRole("link", { name: "on the right" }).getByRole("img", { name: "Unread" });
  await expect(unread).toBeVisible();

  await page.keyboard.press("ControlOrMeta+K");
  await page.getByRole("combobox").fill("shop right");
  await expect(page.getByRole("option").first()).toContainText("on the right");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${daemon.url}/sessions/${right.id}`);
  await expect(unread).toBeHidden();

  await button(page, "Open beside").click();
  await page.getByRole("menuitem", { name: "on the left" }).click();
  await page.reload();
  await expect(replies(page)).toHaveText(["on the right", "on the left"]);
  await composer(page).last().fill("@say again");
  await page.keyboard.press("Enter");
  await expect(conversation(page).last().locator(".markdown")).toHaveText(["on the left", "again"]);
  await expectToFit(page);
});

test("a background job is listed and stopped", async ({ page, daemon, open }) => {
  const input = { command: "sleep 600", run_in_background: true };
  const session = await daemon.session("job", `@tool Bash ${JSON.stringify(input)}`, { mode: "full" });
  await open(session);
  await button(page, "Stop sleep 600").click();
  await expect(button(page, "Stop sleep 600")).toBeHidden();
  expect((await daemon.get(session)).jobs).toBeUndefined();
});

test("a user who opted in, and is elsewhere, is notified of what needs them", async ({ page, daemon }) => {
  const notified: string[] = [];
  await page.exposeFunction("notified", (title: string) => notified.push(title));
  await page.addInitScript(`
    document.hasFocus = () => false;
    window.Notification = class {
      static requestPermission = async () => "granted";
      constructor(title) { notified(title); }
    };`);
  await page.goto(daemon.link());
  await daemon.session("unheard", "@ask Before?|a|b");
  await expect(page).toHaveTitle(/^\(1\)/);

  await button(page, "Preferences").click();
  await page.getByRole("menuitem", { name: "Turn notifications on" }).click();
  await expect
    .poll(() => page.evaluate(() => localStorage.getItem("agentd.preferences")))
    .toContain('"notify":true');
  await daemon.session("heard", "@ask After?|a|b");
  await expect.poll(() => notified).toEqual(["Needs you: @ask After?|a|b"]);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });

  test("a session is started, approved and continued", async ({ page, daemon }) => {
    await page.goto(daemon.link());
    await button(page, "Start a session").tap();
    await page.getByLabel("Folder", { exact: true }).fill(daemon.repository());
    await page.getByLabel("Branch", { exact: true }).fill(`a-very-long-branch-${"name-".repeat(10)}end`);
    await page.getByLabel("Prompt").fill(`@bash echo ${"wide".repeat(60)}`);
    await button(page, "Agent: claude").tap();
    await page.getByRole("menuitemradio", { name: /^demo/ }).tap();
    await expectToFit(page);
    await button(page, "Start").tap();
    await button(page, "Start without trusting").tap();
    await expect(button(page, "Allow")).toBeInViewport({ ratio: 1 });
    await expectToFit(page);

    await button(page, "Open the sidebar").tap();
    await page.getByRole("link", { name: "Home" }).tap();
    await expect(page.getByRole("navigation", { name: "Sidebar" })).toBeHidden();
    await expect(button(page, "Allow")).toBeInViewport({ ratio: 1 });
    await expectToFit(page);
    await button(page, "Allow").tap();
    await expect(page.getByRole("region", { name: "Needs you" })).toBeHidden();

    await page.getByRole("region", { name: "Sessions" }).getByRole("link").tap();
    await expect(replies(page)).toHaveText(["done"]);
    await composer(page).fill("@say from my phone");
    await button(page, "Send").tap();
    await expect(replies(page).last()).toHaveText("from my phone");
    await expect(replies(page).last()).toBeInViewport();
    await expectToFit(page);
    await expectAccessible(page);
  });
});
