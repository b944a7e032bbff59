import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../src/api/types";
import { button, expect, expectAccessible, expectToFit, region, submit, test, work } from "./fixtures";

for (const width of [1360, 390]) {
  test(`a night is set up, watched, unblocked and landed at ${width} px`, async ({ page, daemon }) => {
    const gate = join(daemon.scratch, "gate");
    const path = daemon.repository("shop", {
      ".agentd.toml": 'check = "sh check.sh"\n',
      "check.sh": `if grep -qs wrong prices; then echo "not ok 7 - prices add up"; exit 1; fi
        case $PWD in */.landing) echo "ok 1 - all together"; while [ -e ${gate} ]; do sleep 0.05; done;; esac`,
    });
    const { id } = await daemon.call<Project>("POST", "/projects", { path });
    await page.setViewportSize({ width, height: 860 });
    await page.goto(daemon.link(`/projects/${id}/board`));
    const go = async (name: string) => {
      if (width < 760) await button(page, "Open the sidebar").click();
      await page.getByRole("navigation", { name: "Sidebar" }).getByRole("link", { name }).click();
    };
    const press = (task: string, name: string) =>
      work(page, task).getByRole("button", { name, exact: true }).click();
    const inspect = async () => {
      await expectToFit(page);
      await expectAccessible(page);
    };

    await test.step("in the evening", async () => {
      for (const [title, description, after] of [
        ["Price the cart", "@write prices wrong"],
        ["Show the total", "@write total sum", "t1 Price the cart"],
        ["Ship the cart", "@say Which carrier?"],
        ["Stamp the build", "@bash touch stamp"],
      ] as const) {
        await button(page, "New task").click();
        await page.getByLabel("Title").fill(title);
        await page.getByLabel("Description").fill(description);
        if (after) await page.getByRole("checkbox", { name: after }).check();
        await submit(page, "Add");
        await expect(region(page, "Pending")).toContainText(title);
      }
      await expect(page.locator("[data-link='t1 t2']")).toBeAttached();

      await page.getByRole("link", { name: "No grants" }).click();
      await page.getByLabel("Rule").fill("Bash(touch stamp)");
      await button(page, "Grant").click();
      await expect(page.getByRole("list", { name: "Grants" })).toContainText("touch stamp");
      await page.goBack();

      await button(page, "Queue settings").click();
      await page.getByLabel("Tasks at a time").fill("3");
      await page.getByRole("combobox", { name: "Agent" }).selectOption("demo");
      await page.getByRole("radio", { name: /^Land it/ }).check();
      await page.getByLabel("Land each task on").fill("night");
      await page.getByText("Reviewer, retries and limits").click();
      await page.getByLabel("Retries of a failed check").fill("0");
      await inspect();
      await submit(page, "Save");
      await expect(region(page, "Queue")).toContainText(/3 at a time.*Each lands on night.*1 grant/);
      const toggle = page.getByRole("switch", { name: "Run the queue" });
      expect((await toggle.boundingBox())?.height).toBeGreaterThanOrEqual(width < 760 ? 34 : 24);
      await toggle.click();
    });

    await test.step("a held queue needs the user", async () => {
      await expect(page).toHaveTitle(/^\(1\)/);
      await go("Home");
      await expect(region(page, "Needs you")).toContainText(/The queue starts nothing.*until you trust it/);
      await expect(region(page, "Needs you")).not.toContainText("agentd project trust");
      await button(page, "Trust…").click();
      await expect(page.getByRole("dialog")).toContainText("sh check.sh");
      await submit(page, "Trust");
    });

    await test.step("in the morning", async () => {
      await expect(work(page, "t1")).toContainText(/check failed.*holds up t2/);
      await expect(work(page, "t3")).toContainText("changed no file");
      await expect(page).toHaveTitle(/^\(2\)/);
      await expect(region(page, "Report").getByRole("list", { name: "Landed" })).toContainText(
        "Stamp the build",
      );
      await inspect();
      await press("t1", "check failed");
      await expect(page.getByRole("dialog")).toContainText("not ok 7 - prices add up");
      await page.keyboard.press("Escape");

      writeFileSync(gate, "");
      await press("t3", "Reply…");
      await expect(page.getByRole("dialog")).toContainText("Which carrier?");
      await page.getByLabel("Your reply").fill("@write carrier post");
      await submit(page, "Send");
      await expect(page).toHaveTitle(/^\(1\)/);
    });

    await test.step("the rest lands", async () => {
      await go("Board");
      await expect(work(page, "t2")).toContainText("stuck behind t1");
      await expect(page.locator(".stuck[data-link='t1 t2']")).toBeAttached();
      await expect(region(page, "Landing")).toContainText(
        /Ship the cart.*Being checked for night.*ok 1 - all together/,
      );
      await inspect();
      rmSync(gate);
      await press("t1", "Reply…");
      await page.getByLabel("Your reply").fill("@write prices right");
      await submit(page, "Send");
      await expect(region(page, "Landed").getByRole("listitem")).toHaveCount(4);
      await expect(page).toHaveTitle(/^shop/);
      const landed = execFileSync("git", ["ls-tree", "--name-only", "night"], { cwd: path, env: daemon.env });
      expect(String(landed)).toMatch(/carrier.*prices.*stamp.*total/s);
    });
  });
}

test("a place says why it is not ready, and a night runs unattended in it once it is", async ({
  page,
  daemon,
}) => {
  const { id } = await daemon.call<Project>("POST", "/projects", { path: daemon.repository() });
  const description = "@ask Which carrier?|Post|Courier @then @write carrier post";
  await daemon.call("POST", `/projects/${id}/tasks`, { title: "Ship the cart", description, agent: "demo" });
  const restartWith = async (PATH: string) => {
    await daemon.kill();
    daemon.env.PATH = PATH;
    await daemon.start();
  };
  const { PATH = "" } = daemon.env;
  await restartWith(join(daemon.scratch, "bin")); // which has no bubblewrap
  await page.setViewportSize({ width: 390, height: 860 });
  await page.goto(daemon.link(`/projects/${id}/board`));

  await button(page, "Queue settings").click();
  await button(page, "See why 1 place is not ready").click();
  const sandbox = page.getByRole("listitem", { name: "sandbox" });
  await expect(sandbox).toContainText(/not ready.*bubblewrap/is);
  await expectToFit(page);
  await expectAccessible(page);
  await restartWith(PATH);
  await button(page, "Ask again").click();
  await expect(sandbox.getByText("ready", { exact: true })).toBeVisible();
  await page.keyboard.press("Escape");

  await page.getByRole("checkbox", { name: "Unattended" }).check();
  await expect(page.getByRole("combobox", { name: "Mode" })).toBeHidden();
  await submit(page, "Save");
  await expect(region(page, "Queue")).toContainText(/unattended.*In sandbox/);
  await page.getByRole("switch", { name: "Run the queue" }).click();
  const badge = { name: "Runs in sandbox" };
  await expect(region(page, "Landing").getByRole("img", badge)).toBeVisible();

  await page.goto(daemon.link());
  const list = (name: string) => region(page, "Report").getByRole("list", { name, exact: true });
  await expect(list("Ready").getByRole("img", badge)).toBeVisible();
  await expect(list("Decided")).toContainText("Which carrier?");
  await expect(region(page, "Needs you")).toBeHidden();
});
