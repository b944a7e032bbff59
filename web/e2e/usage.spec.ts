import type { Page } from "@playwright/test";
import { button, conversation, expect, expectAccessible, expectToFit, replies, say, test } from "./fixtures";

const rows = (page: Page, by: string) => page.getByRole("table", { name: `By ${by}` }).locator("tbody tr");

// Fourteen hours ahead and eleven behind: at any time, one of the two has another date than the daemon.
const timezoneId = new Date().getUTCHours() < 10 ? "Pacific/Pago_Pago" : "Pacific/Kiritimati";

test.describe("far from the daemon", () => {
  test.use({ timezoneId, locale: "en-GB" });

  test("usage is summed by the user's days, and what has no price is unknown", async ({ page, daemon }) => {
    const priced = await daemon.session("priced", "@bash seq 1000 @then @bash true @then @write a.txt a", {
      mode: "full",
    });
    await daemon.reaches(priced, "idle");
    const [{ time = "" } = {}] = await daemon.entries(priced, "turn_end");
    const day = new Date(time).toLocaleDateString("en-CA", { timeZone: timezoneId });

    await page.goto(daemon.link("/usage"));
    await expect(page.getByRole("region", { name: "Tokens" })).toContainText("100 in · 20 out");
    await expect(page.getByText("API-equivalent")).toBeVisible();
    await expect(rows(page, "project")).toHaveText(["shop120<$0.01"]);
    await expect(rows(page, "tool")).toHaveText([/^Bash2/, /^Write1/]);
    await page.getByRole("toolbar", { name: "Days" }).getByRole("button").click();
    await expect(page.getByLabel("First day")).toHaveValue(day);
    await expect(rows(page, "session")).toHaveCount(1);
    await page.goBack();

    await daemon.inTerminal("@say unpriced", "--model", "house-model");
    await expect.poll(() => daemon.call("GET", "/usage")).toMatchObject({ total: { cost_usd: null } });
    await page.reload();
    await expect(page.getByRole("region", { name: "Cost" })).toContainText("<$0.01 + unknown");
    await expect(rows(page, "model").filter({ hasText: "house-model" })).toHaveText(
      "house-model1.12kunknown",
    );
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 780 });
    await expectToFit(page);
  });
});

test("a budget warns, holds a message, and lets it go when it is raised", async ({ page, daemon, open }) => {
  await daemon.kill();
  daemon.env.TZ = `NOON${new Date().getUTCHours() - 12}`; // so that no day ends during the test
  await daemon.start();
  const session = await daemon.session("budget");
  await open(session);
  const save = async (usd: string) => {
    await page.getByLabel("US dollars").fill(usd);
    await button(page, "Save").click();
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Set a budget" }).click();
  await save("0.0024"); // a turn costs 0.002

  await say(page, "@say one");
  await expect(page.getByRole("alert")).toContainText("This session's budget is nearly spent");
  await expect(conversation(page)).toContainText("over 80%");
  await say(page, "@say two");
  await expect(page.getByRole("alert")).toContainText("This session's budget is spent: $0.0040 of $0.0024");
  await say(page, "@say three");
  await daemon.reaches(session, "queued");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Home" }).click();
  await button(page, "Raise…").click();
  await save("");
  await daemon.reaches(session, "idle");
  await expect(page.getByRole("alert")).toBeHidden();

  await page.getByRole("link", { name: "Usage" }).click();
  await button(page, "Set a budget").click();
  await save("0.005");
  await open(session);
  await say(page, "@say four");
  await daemon.reaches(session, "queued");
  await expect(page.getByRole("alert")).toContainText("Today's budget is spent");
  await button(page, "Raise…").click();
  await save("5");
  await expect(replies(page)).toHaveText(["one", "two", "three", "four"]);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a quota shows when it resets, and one click changes the agent", async ({ page, daemon, open }) => {
  const session = await daemon.session("quota", "@quota 40");
  await open(session);
  await button(page, "40% quota").click();
  await expect(page.getByRole("menu")).toContainText(/5 hours40% used · resets .*\d:\d\d/);
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Usage" }).click();
  await daemon.send(session, "@quota 100");
  await expect(page.getByRole("region", { name: "Quota of demo" })).toContainText("100% used");
  await page.goBack();
  await page.getByRole("alert").getByRole("button", { name: "Continue with claude" }).click();
  await expect(button(page, "Agent: claude")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
});
