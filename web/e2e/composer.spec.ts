import { button, composer, conversation, expect, replies, say, test } from "./fixtures";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("a pasted image survives a reload with its draft, and reaches Claude Code's model", async ({
  page,
  daemon,
  open,
}) => {
  await open(await daemon.session("image", "", { agent: "claude" }));
  await composer(page).evaluate((field, png) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0));
    clipboardData.items.add(new File([bytes], "dot.png", { type: "image/png" }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, PNG);
  await expect(page.getByAltText("Attachment 1")).toBeVisible();
  await composer(page).fill("@say I see it");

  await page.reload();
  await expect(composer(page)).toHaveValue("@say I see it");
  await expect(page.getByAltText("Attachment 1")).toBeVisible();
  await button(page, "Send").click();

  await expect(replies(page)).toHaveText(["I see it"]);
  await expect(conversation(page).getByAltText("Image 1")).toHaveJSProperty("naturalWidth", 1);
  await expect(page.getByAltText("Attachment 1")).toBeHidden();
  expect(await (await fetch(`${daemon.modelUrl}/control/requests`)).text()).toContain(PNG);
});

test("a daemon that is killed in mid-stream loses no word, nor what was typed meanwhile", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("kill", "@hold go");
  await open(session);
  await expect(replies(page)).toHaveText(["before"]);

  await daemon.kill();
  await expect(page.getByRole("alert")).toContainText("agentd is not answering");
  await say(page, "@say typed meanwhile");
  await expect(page.getByRole("article", { name: "Waiting message" })).toContainText("waits for agentd");
  daemon.release(session, "go");

  await daemon.start();
  await expect(replies(page)).toHaveText(["before after", "typed meanwhile"]);
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(page.getByRole("article", { name: "Waiting message" })).toBeHidden();
  expect(await daemon.entries(session, "user")).toMatchObject([
    { content: "@hold go" },
    { content: "@say typed meanwhile" },
  ]);
});

test("a correction that is saved after the daemon has come back is not lost", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("late", "@hold go");
  await open(session);
  await expect(replies(page)).toHaveText(["before"]);
  await daemon.kill();
  await say(page, "@say wrong");
  const waiting = page.locator("[aria-label='Waiting message']");
  await waiting.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Text" }).fill("@say right");

  await daemon.start();
  await expect(page.locator(".banner")).toBeHidden();
  await expect(waiting).toHaveText([/wrong.*held for editing/]);
  await button(page, "Save").click();
  await expect(waiting).toHaveText([/right.*queued/]);
  daemon.release(session, "go");
  await expect(replies(page)).toHaveText(["before after", "right"]);
});

test("a message whose acknowledgement is lost is delivered once, even after a reload", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.session("once");
  await open(session);
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()));
  await say(page, "@say once");
  await expect(page.getByRole("article", { name: "Waiting message" })).toContainText("waits for agentd");

  await page.unrouteAll({ behavior: "wait" });
  await page.reload();
  await say(page, "@say twice");
  await expect(replies(page)).toHaveText(["once", "twice"]);
  expect(await daemon.entries(session, "user")).toHaveLength(2);
});

test("what is queued can be edited or withdrawn, and a message can steer", async ({ page, daemon, open }) => {
  const session = await daemon.session("queue", "@hold go");
  await open(session);
  await expect(replies(page)).toHaveText(["before"]);
  const queued = page.getByRole("article", { name: "Waiting message" });

  await say(page, "@say first");
  await say(page, "@say second");
  await expect(queued).toHaveText([/first/, /second/]);
  await queued.first().getByRole("button", { name: "Withdraw" }).click();
  await expect(queued).toHaveText([/second/]);
  await queued.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Text" }).fill("@say edited");
  await button(page, "Save").click();
  await expect(queued).toHaveText([/edited/]);

  await composer(page).fill("@say steered");
  await button(page, "Steer").click();
  await expect(conversation(page)).toContainText("@say steered");

  daemon.release(session, "go");
  await expect(replies(page).last()).toHaveText("edited");
  expect((await daemon.entries(session, "user")).map(({ content }) => content)).toEqual([
    "@hold go",
    "@say steered",
    "@say edited",
  ]);
});

test("files and commands complete, and settings change", async ({ page, daemon, open }) => {
  const session = await daemon.session("complete", "@say ready", { agent: "claude" });
  await open(session);
  await expect(replies(page)).toHaveText(["ready"]);

  await composer(page).fill("Look at @cart");
  await expect(page.getByRole("option")).toContainText(["src/cart.ts"]);
  await composer(page).press("Tab");
  await expect(composer(page)).toHaveValue("Look at @src/cart.ts ");
  await composer(page).fill("@say ping @me");
  await expect(page.getByRole("option").first()).toContainText("README.md");
  await composer(page).press("Enter");
  await expect(replies(page).last()).toHaveText("ping @me");

  await composer(page).fill("/compa");
  await expect(page.getByRole("option").first()).toContainText("compact");
  await composer(page).press("Tab");
  await expect(composer(page)).toHaveValue("/compact ");

  await button(page, "Mode: Edit").click();
  await page.getByRole("menuitemradio", { name: /^Ask/ }).click();
  await expect(button(page, "Mode: Ask")).toBeVisible();
  await button(page, "Agent: claude").click();
  await page.getByRole("menuitemradio", { name: /^demo/ }).click();
  await expect.poll(() => daemon.get(session)).toMatchObject({ agent: "demo", mode: "ask" });
});
