// npm run bench. It prints figures and judges none: they depend on the machine.
import type { Page } from "@playwright/test";
import { composer, expect, replies, test } from "./fixtures";

const ENTRIES = 20_000;
const LOADS = 7;

function percentile(values: number[], p: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((p / 100) * values.length) - 1] ?? Number.NaN;
}

function report(name: string, figure: string) {
  console.log(`${name.padEnd(48)}${figure}`);
}

/** Notes when the frame that first shows an entry inside the window has been painted. */
function markWhenShown(index: number) {
  const check = () => {
    const row = document.querySelector(`[data-index="${index}"]`);
    const shown =
      row?.checkVisibility({ visibilityProperty: true }) && row.getBoundingClientRect().bottom <= innerHeight;
    if (shown) setTimeout(() => performance.mark("shown"));
    else requestAnimationFrame(check);
  };
  check();
}

/** Types, and gives for each key the milliseconds from its event to the end of the next frame. */
async function typingLatencies(page: Page): Promise<number[]> {
  const latencies = await page.evaluateHandle(() => {
    const seen: number[] = [];
    document.addEventListener("keydown", ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => seen.push(performance.now() - timeStamp))),
    );
    return seen;
  });
  await composer(page).pressSequentially("the quick brown fox jumps over the lazy dog ".repeat(4), {
    delay: 50,
  });
  return latencies.jsonValue();
}

test("a session of 20,000 entries", async ({ browser, page, daemon, open }) => {
  const session = await daemon.session("long", `@burst ${ENTRIES}`);
  await daemon.reaches(session, "idle");
  const { entry_count } = await daemon.get(session);
  expect(entry_count).toBeGreaterThanOrEqual(ENTRIES);

  const loads: Record<"ms" | "elements" | "first" | "all", number>[] = [];
  for (let i = 0; i < LOADS; i++) {
    const cold = await browser.newPage(); // with a cache of its own
    await cold.waitForTimeout(2000); // Chromium goes on starting processes for a new profile, on the same cores
    await cold.addInitScript(markWhenShown, entry_count - 1);
    await cold.goto(daemon.link(`/sessions/${session.id}`));
    const shown = await cold.waitForFunction(() => performance.getEntriesByName("shown")[0]?.startTime);
    const measured = await cold.evaluate(() => {
      const resources = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
      const kilobytes = (before: number) =>
        resources
          .filter(({ name, startTime }) => name.endsWith(".js") && startTime < before)
          .reduce((sum, { encodedBodySize }) => sum + encodedBodySize / 1000, 0);
      const paint = performance.getEntriesByName("first-contentful-paint")[0]?.startTime ?? performance.now();
      return {
        elements: document.querySelectorAll("*").length,
        first: kilobytes(paint),
        all: kilobytes(performance.now()),
      };
    });
    loads.push({ ms: Number(await shown.jsonValue()), ...measured });
    await cold.close();
  }
  const times = loads.map(({ ms }) => ms);
  report(
    "Last entry on screen, with an empty cache",
    `median ${percentile(times, 50).toFixed(0)} ms, worst ${Math.max(...times).toFixed(0)} ms`,
  );
  const most = (key: "elements" | "first" | "all") => Math.max(...loads.map((load) => load[key])).toFixed(0);
  report("Elements in the page", most("elements"));
  report("Compressed script", `${most("first")} kB before first paint, ${most("all")} kB in all`);

  await open(session);
  const streams = {
    "nothing streams": "",
    "200 words a second stream": "@stream 100000 5",
    "50 entries a second stream": "@paced 100000 20",
  };
  for (const [name, prompt] of Object.entries(streams)) {
    if (prompt) await daemon.send(session, prompt);
    await daemon.reaches(session, prompt ? "running" : "idle");
    await expect(replies(page).last()).toBeVisible();
    const latencies = await typingLatencies(page);
    report(
      `Key to frame while ${name}`,
      [50, 95, 100].map((p) => `p${p} ${percentile(latencies, p).toFixed(0)} ms`).join(", "),
    );
    if (prompt) await daemon.call("POST", `/sessions/${session.id}/interrupt`);
    await daemon.reaches(session, "idle");
    await composer(page).clear();
  }
});
