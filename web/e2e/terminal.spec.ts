import { button, expect, expectAccessible, test } from "./fixtures";

test("shells run in the worktree, resize, outlast a flood and keep their scrollback", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("shells");
  await open(session, "/terminal");
  const screen = page.locator(".xterm-rows");
  const run = async (command: string) => {
    await expect(screen).toContainText(/[$#]\s*$/);
    await page.keyboard.insertText(command);
    await page.keyboard.press("Enter");
  };
  const columns = async (mark: string) => {
    await run(`echo ${mark}=$(stty size | cut -d' ' -f2).`);
    const answer = new RegExp(`${mark}=(\\d+)\\.`);
    await expect(screen).toContainText(answer);
    return Number((await screen.textContent())?.match(answer)?.[1]);
  };

  await run("echo on $(git branch --show-current)");
  await expect(screen).toContainText("on shells");
  const wide = await columns("wide");
  const { width = 0 } = (await screen.boundingBox()) ?? {};
  await page.setViewportSize({ width: 900, height: 860 });
  await expect.poll(async () => (await screen.boundingBox())?.width).toBeLessThan(width);
  expect(await columns("narrow")).toBeLessThan(wide);

  await run("seq 200000; echo flood-$((1 + 1))");
  await expect(screen).toContainText("flood-2");
  await page.reload();
  await expect(screen).toContainText("flood-2");
  await expectAccessible(page);

  await button(page, "New shell").click();
  await expect(screen).not.toContainText("flood-2");
  await run("exit 5");
  await expect(screen).toContainText("exit code 5");
  await button(page, "Close sh 2").click();
  await expect(screen).toContainText("flood-2");
});
