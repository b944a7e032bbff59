import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Session } from "../src/api/types";
import { button, choose, conversation, expect, expectAccessible, expectToFit, say, test } from "./fixtures";

test("a session starts in the sandbox, says so, and is allowed a host from its conversation", async ({
  page,
  daemon,
}) => {
  const server = createServer((_, response) => response.end("pong 42")).listen(0, "127.0.0.1");
  await once(server, "listening");
  server.unref();
  const host = `localhost:${(server.address() as AddressInfo).port}`;
  const fetchIt = `@bash curl -s --noproxy '' --proxy "$HTTP_PROXY" http://${host}/ >reply.txt`;
  await daemon.session("on-host");
  await page.goto(daemon.link());

  await page.getByRole("button", { name: "New session in shop" }).click();
  await page.getByLabel("Branch", { exact: true }).fill("boxed");
  await page.getByLabel("Prompt").fill(fetchIt);
  await choose(page, "Mode: Edit", "Full access");
  await button(page, "Place: Default place").click();
  await expect(page.getByRole("menuitemradio", { name: /^sandbox/ })).toBeEnabled();
  await page.getByRole("menuitemradio", { name: /^sandbox/ }).click();
  await expectAccessible(page);
  await button(page, "Start").click();
  await button(page, "Trust and start").click();

  const badge = { name: "Runs in sandbox" };
  await expect(page.locator(".page-header").getByRole("img", badge)).toHaveText("sandbox");
  await expect(page.getByRole("navigation", { name: "Sidebar" }).getByRole("img", badge)).toHaveCount(1);
  await button(page, `Allow ${host}`).click();
  await expect(conversation(page)).toContainText(`${host} is allowed now.`);
  await expect(conversation(page)).toContainText("Done");
  await expectAccessible(page);
  await expectToFit(page);

  await say(page, fetchIt);
  const { items } = await daemon.call<{ items: Session[] }>("GET", "/sessions?branch=boxed");
  await expect.poll(() => readFileSync(join(items[0]?.cwd ?? "", "reply.txt"), "utf8")).toBe("pong 42");
  server.close();
});
