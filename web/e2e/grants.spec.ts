import { button, expect, expectAccessible, expectToFit, replies, say, test } from "./fixtures";

test("a rule is picked on the card, added and removed on the page", async ({
  page,
  context,
  daemon,
  open,
}) => {
  const session = await daemon.session(
    "release",
    "@bash git tag v1 @then @bash git tag v2 @then @bash git branch next",
  );
  await open(session);
  const request = page.getByRole("article", { name: "Run this command?" });
  await button(page, "Always allow").click();
  await expect(page.getByRole("menuitemradio", { checked: true })).toContainText("Bash(git tag v1)");
  await page.getByRole("menuitemradio", { name: "Bash(git tag *)" }).click();
  await page.getByRole("menuitem", { name: "In this project" }).click();
  await expect(request).toContainText("git branch next");

  const grants = await context.newPage();
  await grants.setViewportSize({ width: 390, height: 800 });
  await grants.goto(`${daemon.url}/projects/${session.project_id}/grants`);
  const rows = grants.getByRole("list", { name: "Grants" }).getByRole("listitem");
  await expect(rows).toContainText(["Bash(git tag *)"]);
  const add = async (rule: string) => {
    await grants.getByRole("textbox", { name: "Rule" }).fill(rule);
    await button(grants, "Grant").click();
  };
  await add("git branch");
  await expect(grants.getByText("a rule is one of")).toBeVisible();
  await add("Bash(git branch *)");
  await expect(grants.getByRole("textbox", { name: "Rule" })).toHaveValue("");
  await expect(replies(page)).toHaveText(["done"]);
  await add(`Bash(echo <b>${"long".repeat(40)}</b>)`);
  await expect(rows.last()).toContainText("<b>long");
  await expectToFit(grants);
  await expectAccessible(grants);

  await button(grants, "Remove Bash(git tag *)").click();
  await expect(rows).toHaveCount(2);
  await say(page, "@bash git tag v3");
  await expect(request).toContainText("git tag v3");
});
