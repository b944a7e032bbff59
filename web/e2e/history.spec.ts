import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
  button,
  choose,
  conversation,
  expect,
  expectAccessible,
  expectToFit,
  replies,
  say,
  test,
} from "./fixtures";

const results = (page: Page) => page.getByRole("search").getByRole("link");

test("what was said is found, filtered and opened in place", async ({ page, daemon }) => {
  const output = "seq 300; echo the-$((40 + 2))nd zeppelin; seq 300";
  const old = await daemon.session("old", `@bash ${output} @then @burst 300`, { mode: "full" });
  const recent = await daemon.session("recent", "@say <b>Zéppelin</b> landed");
  await daemon.reaches(old, "idle");
  await daemon.reaches(recent, "idle");
  await daemon.call("PATCH", `/sessions/${old.id}`, { archived: true });
  await daemon.indexed("zeppelin", 5);

  await page.goto(daemon.link("/history"));
  await expect(results(page)).toHaveCount(2);
  await choose(page, "Kind: All sessions", "Archived");
  await expect(results(page)).toHaveText([/archived.*shop \/ old/]);
  await button(page, "Clear").click();
  await choose(page, "Period: All time", "Dates");
  await page.getByLabel("Last day").fill("2020-01-01");
  await expect(page.getByText("No session fits these filters")).toBeVisible();
  await button(page, "Clear").click();

  await page.getByRole("searchbox").fill("zeppelin");
  await expect(results(page)).toHaveCount(5);
  await expectAccessible(page);
  await choose(page, "Entry type: All entries", "Replies");
  await expect(results(page)).toHaveText([/<b>Zéppelin<\/b> landed/]);
  await expect(results(page).locator("mark")).toHaveText("Zéppelin");
  await choose(page, "Agent: All agents", "claude");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await choose(page, "Agent: claude", "demo");
  await choose(page, "Entry type: Replies", "Tool output");
  await expect(results(page)).toHaveText([/the-42nd zeppelin/]);

  await page.getByRole("searchbox").press("ArrowDown");
  await page.keyboard.press("Enter");
  const markedInView = () =>
    [...(CSS.highlights.get("found") ?? [])].some((range) => {
      const { top, bottom } = (range as Range).getBoundingClientRect();
      return top > 50 && bottom < innerHeight / 2;
    });
  await expect(page.locator(".entry.linked")).toContainText("the-42nd zeppelin");
  await page.waitForFunction(markedInView);
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("zeppelin");
  await expect(results(page)).toHaveCount(1);

  await page.keyboard.press("ControlOrMeta+K");
  await page.getByRole("combobox").fill("42nd");
  await page.getByRole("option", { name: "the-42nd zeppelin" }).click();
  await expect(page.locator(".entry.linked")).toContainText("the-42nd zeppelin");
  await page.setViewportSize({ width: 390, height: 780 });
  await page.goto(`${daemon.url}/history?q=fox`);
  await expect(results(page)).toHaveCount(50);
  await button(page, "Show more").click();
  await expect(results(page)).toHaveCount(100);
  await expectToFit(page);
});

test("an export is downloaded, and imported again", async ({ page, daemon, open }) => {
  const session = await daemon.session("export", "@say worth keeping");
  await daemon.reaches(session, "idle");
  await open(session);
  const download = async (format: string) => {
    await button(page, "Session actions").click();
    await page.getByRole("menuitem", { name: "Export" }).click();
    await page.getByRole("radio", { name: format }).check();
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
    return { name: file.suggestedFilename(), path: await file.path() };
  };
  const markdown = await download("Markdown");
  expect(markdown.name).toBe("say-worth-keeping.md");
  expect(readFileSync(markdown.path, "utf8")).toContain("\nworth keeping\n");
  const lines = await download("JSON Lines");
  await daemon.call("DELETE", `/sessions/${session.id}`);

  await page.getByRole("link", { name: "History" }).click();
  await page.locator("[type=file]").setInputFiles(markdown.path);
  await expect(page.getByRole("status")).toContainText("Line 1");
  await page.locator("[type=file]").setInputFiles(lines.path);
  await expect(replies(page)).toHaveText(["worth keeping"]);
});

test("a conversation from a terminal is in the history, and goes on in the dashboard", async ({
  page,
  daemon,
}) => {
  await daemon.inTerminal("@say said in a terminal");
  await expect.poll(() => daemon.call("GET", "/sessions")).toMatchObject({ items: [{ source: "terminal" }] });
  await page.goto(daemon.link("/history"));
  await results(page)
    .filter({ has: page.getByRole("img", { name: "From a terminal" }) })
    .click();
  await expect(replies(page)).toHaveText(["said in a terminal"]);
  await expect(page.getByText("Mirrored from a terminal")).toBeVisible();
  await expect(page).toHaveTitle(/said in a terminal/);

  await say(page, "@say and here");
  await expect(replies(page)).toHaveText(["said in a terminal", "and here"]);
  await expect(page.getByText("Mirrored from a terminal")).toBeHidden();
  await expect(conversation(page)).toContainText("Done");
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Continue in a terminal" }).click();
  await expect(page.getByRole("dialog")).toContainText(`agentd takeover ${page.url().split("/").at(-1)}`);
});

test("search finds titles and keeps the kind, and an open page shows what is new", async ({
  page,
  daemon,
}) => {
  const [named, other] = [
    await daemon.session("named", "@say airship"),
    await daemon.session("other", "@say airship"),
  ];
  await daemon.indexed("airship", 4);
  await daemon.call("PATCH", `/sessions/${named.id}`, { title: "Übergabe [draft]" });
  await daemon.call("PATCH", `/sessions/${other.id}`, { archived: true });

  await page.goto(daemon.link(`/history?q=${encodeURIComponent("[DRAFT übergabe")}`));
  await expect(results(page)).toHaveText([/Übergabe/]);
  await choose(page, "Kind: All sessions", "Archived");
  await page.getByRole("searchbox").fill("airship");
  await expect(results(page)).toHaveCount(2);
  await expect(page.getByRole("search")).not.toContainText("Übergabe");

  await page.getByRole("searchbox").fill("");
  await choose(page, "Kind: Archived", "From a terminal");
  await expect(page.getByText("No session fits these filters")).toBeVisible();
  await daemon.inTerminal("@say from outside");
  await expect(results(page)).toHaveCount(1);
});
