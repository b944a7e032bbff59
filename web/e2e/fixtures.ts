import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import type { Session } from "../src/api/types";
import { Daemon } from "./daemon";

export { expect };

/** Each test has a daemon of its own, and fails if a page throws or breaks its Content-Security-Policy. */
export const test = base.extend<{ daemon: Daemon; open: (session: Session, rest?: string) => Promise<void> }>(
  {
    daemon: async ({ context }, use) => {
      const faults: string[] = [];
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on(
        "console",
        (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
      );

      const daemon = new Daemon();
      try {
        await daemon.setUp();
        await use(daemon);
      } finally {
        await daemon.tearDown();
      }
      expect(faults).toEqual([]);
    },
    open: ({ daemon, page }, use) =>
      use(async (session, rest = "") => {
        await page.goto(daemon.link(`/sessions/${session.id}${rest}`));
      }),
  },
);

export const conversation = (page: Page) => page.getByRole("region", { name: "Conversation" });
export const composer = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** A task's card on the board, or its row on Home. */
export const work = (page: Page, id: string) => page.getByRole("listitem", { name: new RegExp(`^${id} `) });

/** What the agent has said, as far as it is on screen. */
export const replies = (page: Page) => page.locator(".entry.assistant .markdown");

/** Presses a button of the open dialog. */
export const submit = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

export async function choose(page: Page, menu: string, item: string) {
  await button(page, menu).click();
  await page.getByRole("menu").getByText(item).click();
}

export async function say(page: Page, text: string) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** Runs act and waits for a toast. It looks from inside the page, so a test that is held up misses none. */
export async function expectToast(page: Page, text: string, act: () => unknown) {
  // biome-ignore lint/performance/useDomNodeTextContent: only text that is shown counts
  await Promise.all([page.waitForFunction((text) => document.body.innerText.includes(text), text), act()]);
}

/** Fails on any serious or critical finding of axe, in either theme. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect(found, `axe in the ${colorScheme} theme`).toEqual([]);
  }
}

/** Fails if anything makes the page, or the conversation, wider than the window. */
export async function expectToFit(page: Page) {
  const overflowing = await page.evaluate(() =>
    [
      ...document.querySelectorAll(
        "html, main, .page-header, .session-bar, .page-body, .conversation-scroll, .dock, .overlay",
      ),
    ]
      .filter((element) => element.scrollWidth > element.clientWidth)
      .map((element) => element.className || element.tagName),
  );
  expect(overflowing).toEqual([]);
}
