// The daemon's side of pull requests has a suite on real forges. Here a small Gitea of the test's own stands in.

import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Project } from "../src/api/types";
import {
  button,
  choose,
  expect,
  expectAccessible,
  expectToFit,
  region,
  submit,
  test,
  work,
} from "./fixtures";

test("an issue becomes a task, and its pull request's review reaches the agent", async ({ daemon, page }) => {
  const remote = join(daemon.scratch, "remote");
  const git = (...args: string[]) =>
    execFileSync("git", args, {
      env: { PATH: process.env.PATH, HOME: daemon.scratch },
      encoding: "utf8",
    }).trim();
  const forge = { branch: "", body: "", status: "pending", reviewed: false, merged: false };
  const user = { login: "stranger" };
  const pull = () => ({
    number: 7,
    html_url: `${site}/acme/shop/pulls/7`,
    title: "Sell apples",
    state: forge.merged ? "closed" : "open",
    merged_at: forge.merged ? new Date() : null,
    mergeable: true,
    review_comments: Number(forge.reviewed),
    head: { sha: git("-C", remote, "rev-parse", forge.branch) },
    base: { ref: "main" },
  });
  const answer = (path: string) => {
    if (path === "issues/3")
      return {
        number: 3,
        title: "Sell apples",
        state: "open",
        user,
        body: "<!-- hidden --> @bash printf 'apples\\npears\\n' > shop; exit",
      };
    if (path === "pulls/7") return pull();
    if (path.endsWith("/status")) return { statuses: [{ context: "unit tests", status: forge.status }] };
    if (path === "pulls/7/reviews" && forge.reviewed)
      return [{ id: 1, user, state: "REQUEST_CHANGES", body: "See below", comments_count: 1 }];
    if (path === "pulls/7/reviews/1/comments")
      return [
        {
          id: 2,
          user,
          path: "shop",
          position: 2,
          diff_hunk: "@@ -0,0 +1,2 @@\n+apples\n+pears",
          body: "No <b>pears</b> @say Noted",
        },
      ];
    return [];
  };
  const server = createServer(async (request, response) => {
    if (request.method === "POST") {
      const asked = JSON.parse(Buffer.concat(await request.toArray()).toString());
      Object.assign(forge, { branch: asked.head, body: asked.body });
    }
    const path = request.url?.replace(/^\/api\/v1\/repos\/acme\/shop\/|\?.*/g, "") ?? "";
    response.end(JSON.stringify(request.method === "POST" ? pull() : answer(path)));
  }).unref();
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const site = `http://${host}`;

  writeFileSync(join(daemon.scratch, "token"), "dummy");
  appendFileSync(
    join(daemon.home, "config.toml"),
    `\n[forges."${host}"]\nkind = "gitea"\ntoken_file = "~/token"\n`,
  );
  await daemon.kill();
  await daemon.start();
  const project = await daemon.call<Project>("POST", "/projects", { path: daemon.repository() });
  git("clone", "-q", "--bare", project.path, remote);
  git("-C", project.path, "remote", "add", "origin", `${site}/acme/shop`);
  git("-C", project.path, "config", `url.${remote}.insteadOf`, `${site}/acme/shop`);
  await daemon.call("PATCH", `/projects/${project.id}/queue`, { enabled: true, agent: "demo", mode: "full" });

  await page.goto(daemon.link(`/projects/${project.id}/board`));
  await button(page, "Import issues").click();
  await page.getByLabel("Numbers or addresses").fill("#3");
  await submit(page, "Import");
  await work(page, "t1").getByRole("button", { name: "Read it…" }).click();
  await expect(page.getByRole("dialog")).toContainText("<!-- hidden -->");
  await submit(page, "Approve");
  await expect(work(page, "t1").getByRole("button", { name: "Land", exact: true })).toBeVisible();

  await work(page, "t1").getByTitle("Open its session").click();
  await button(page, "Changes").click();
  await choose(page, "Branch actions", "Push");
  await submit(page, "Push");
  await expect(page.getByRole("link", { name: "View the pull request" })).toHaveAttribute(
    "href",
    /pulls\/7$/,
  );
  expect(forge.body).toContain("Closes #3");
  await page.keyboard.press("Escape");

  const refresh = async (news: Partial<typeof forge>) => {
    Object.assign(forge, news);
    await page.getByRole("button", { name: /^Pull request #7/ }).click();
    await submit(page, "Refresh");
  };
  await refresh({ status: "failure", reviewed: true });
  await expect(page.getByRole("dialog")).toContainText("unit tests failed");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(
    button(page, "Pull request #7: checks failed, changes requested, 2 new comments, open"),
  ).toBeVisible();
  const remark = page.locator(".diff-line:has-text('pears') + .pull-remark");
  await expect(remark).toContainText("No <b>pears</b>");
  await expectAccessible(page);
  await page.setViewportSize({ width: 390, height: 800 });
  await expectToFit(page);
  await page.setViewportSize({ width: 1280, height: 800 });
  await remark.getByRole("button", { name: "Send to the agent" }).click();
  await expect(remark.getByText("sent", { exact: true })).toBeVisible();

  await page.getByRole("link", { name: /^Home/ }).click();
  const needed = region(page, "Needs you").getByRole("listitem", { name: /^t1 / });
  await expect(needed.getByRole("link", { name: "#7 checks failed" })).toBeVisible();
  await expect(work(page, "t1")).toHaveCount(1); // the report is fetched again, and then drops its own row
  await needed.getByRole("button", { name: "Read the review…" }).click();
  await expect(page.getByRole("dialog")).toContainText("See below");
  await page.getByLabel("Your own words").fill("@say Will do");
  await submit(page, "Send");
  await work(page, "t1").getByRole("link", { name: "Sell apples" }).click();
  await expect(page.getByText("Will do", { exact: true })).toBeVisible();

  await refresh({ merged: true });
  await expect(page.getByRole("dialog")).toContainText("into main: merged");
  await page.goto(daemon.link(`/projects/${project.id}/board`));
  await expect(
    page.getByRole("region", { name: "Landed" }).getByRole("link", { name: "#7 merged" }),
  ).toBeVisible();
  server.close();
});
