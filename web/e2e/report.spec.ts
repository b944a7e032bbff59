import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../src/api/board";
import type { Project } from "../src/api/types";
import { button, expect, expectAccessible, expectToast, expectToFit, submit, test, work } from "./fixtures";

test("the report lands what is ready, and a merge shows the check of what would land", async ({
  page,
  daemon,
  open,
}) => {
  const gate = join(daemon.scratch, "gate");
  const path = daemon.repository("shop", {
    ".agentd.toml": 'check = "sh check.sh"\n',
    "check.sh": `echo "checking in $(basename "$PWD")"; while [ -e ${gate} ]; do sleep 0.05; done
      if [ -e cart ] && [ -e clash ]; then echo "not ok 62 - the cart clashes"; exit 1; fi`,
  });
  const project = `/projects/${(await daemon.call<Project>("POST", "/projects", { path })).id}`;
  await daemon.call("PATCH", project, { trusted: true });
  const prompts = {
    "Store the cart": "@write cart carts",
    "Show <b>the</b> cart": "@write page page",
    "Price the cart": "@write clash prices",
    "Ship the cart": "@say Which carrier?",
    "Empty the cart": "@ask Which way?|A|B",
  };
  for (const [title, description] of Object.entries(prompts)) {
    await daemon.call<Task>("POST", `${project}/tasks`, { title, description, agent: "demo" });
  }
  await page.goto(daemon.link());
  await daemon.call("PATCH", `${project}/queue`, { enabled: true, max_parallel: 5, check_retries: 0 });

  const report = page.getByRole("region", { name: "Report" });
  const rows = (name: string) => report.getByRole("list", { name, exact: true }).getByRole("listitem");
  await expect(rows("Ready")).toContainText(["Store the cart", "Show <b>the</b> cart", "Price the cart"]);
  await expect(rows("Ready").first()).toContainText(/check passed.*1 file \+1 −0/);
  await expect(page.getByRole("region", { name: "Needs you" })).toContainText("Which way?");
  await expect(work(page, "t4")).toContainText(/Ship the cart.*changed no file/);

  await rows("Ready").first().getByRole("button", { name: "Land", exact: true }).click();
  await expect(rows("Landed")).toHaveText([/Store the cart.*on main at.*check passed/]);
  writeFileSync(gate, "");
  await button(page, "Land all").click();
  await expect(rows("Landing")).toContainText(["Being checked for main", "Being checked for main"]);
  await expect(rows("Ready")).toHaveCount(0);
  await rows("Landing").filter({ hasText: "Show" }).getByRole("button", { name: "Cancel" }).click();
  await expect(rows("Ready")).toContainText(["Show"]);
  rmSync(gate);
  await expect(work(page, "t3")).toHaveText([/Price the cart.*check failed.*not ok 62.*Land again/s]);
  await expectAccessible(page);
  await page.setViewportSize({ width: 390, height: 800 });
  await expectToFit(page);
  await page.setViewportSize({ width: 1280, height: 800 });

  const { session_id } = await daemon.call<Task>("GET", "/tasks/t2");
  await open(await daemon.call("GET", `/sessions/${session_id}`), "/changes");
  writeFileSync(gate, "");
  await button(page, "Merge…").click();
  await page.getByRole("checkbox", { name: "Delete the branch" }).check();
  await submit(page, "Merge");
  await expect(page.getByRole("dialog")).toContainText("checking in .landing");
  await expectToast(page, "into main, after the check passed", () => rmSync(gate));
  expect(JSON.stringify(await daemon.call("GET", `${project}/branches`))).not.toContain("t2-show");
});
