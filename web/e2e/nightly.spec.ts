import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";

import { PYTHON } from "../scripts/python.js";
import { button, expect, expectUsableByAll, region, signIn, test } from "./support/test";

const NIGHTLY_LAB = join(import.meta.dirname, "../../api/tests/support/nightly_lab.py");

test("a nightly regression is traced to its commit and triaged", async ({ page }) => {
  // Real agents measure three nights of a git repository, and then bisect it.
  test.setTimeout(480_000);
  const folder = join(process.env.MPCBENCH_GIT_ROOT, "toy-nights");
  const { stdout } = await promisify(execFile)(PYTHON, [NIGHTLY_LAB, folder]);
  const { alert, culprit } = JSON.parse(stdout);

  await signIn(page);
  await page.goto("/nightly");
  const grid = region(page, "Suite by night");
  await expect(grid.getByRole("columnheader")).toHaveCount(4);
  await expect(grid).toContainText(/ticks|core cycles/);
  await expectUsableByAll(page);
  await grid
    .getByRole("link", { name: /^worse \+/ })
    .first()
    .click();

  await expect(page.getByRole("heading", { level: 1 })).toHaveText(alert.title);
  await expect(region(page, "Bisection")).toContainText(
    `The culprit is ${culprit.slice(0, 10)}: Stir the state before signing`,
  );
  await expect(region(page, "History").locator("canvas").first()).toBeVisible();
  await expectUsableByAll(page);
  await page.getByLabel("Note").fill("Mine, <b>sorry</b>");
  await button(page, "Acknowledge").click();
  await expect(region(page, "Triage").getByRole("list")).toContainText("Mine, <b>sorry</b>");
  await expect(button(page, "Acknowledge")).toBeDisabled();
  await button(page, "Mute for 7 days").click();
  await expect(button(page, "Unmute")).toBeVisible();
  await button(page, "Accept as the new baseline").click();
  await expect(page.getByText("accepted", { exact: true })).toBeVisible();

  await page.getByRole("link", { name: /^run \d+ of toy-nights/ }).click();
  await expect(region(page, "What changed")).toContainText(`Alert ${alert.id}`);
  await page.goto("/nightly/alerts");
  await expect(page.getByText("There are none.")).toBeVisible();
  await page.getByLabel("Show accepted").click();
  await expect(page.getByRole("link", { name: alert.title })).toBeVisible();
  await expectUsableByAll(page);
});

test("a schedule is made, paused, edited and removed", async ({ page }) => {
  await signIn(page);
  await page.goto("/nightly/schedules");
  await button(page, "New schedule").click();
  await page.getByLabel("Name").fill("weekly");
  await page.getByLabel("Repository").fill(process.env.MPCBENCH_GIT_ROOT);
  await page.getByLabel("Specs").fill("picnic3-L1");
  await page.getByLabel("When").fill("on Sundays");
  await button(page, "Save").click();
  await expect(page.getByLabel("When")).toHaveAttribute("aria-invalid", "true");
  await expectUsableByAll(page);
  await page.getByLabel("When").clear();
  await button(page, "Save").click();

  const weekly = region(page, "weekly");
  await expect(weekly).toContainText("It cannot be measured: git could not read the repository");

  const colleague = await page.context().newPage();
  const editElsewhere = async (label: string, text: string) => {
    await colleague.goto("/nightly/schedules");
    await button(region(colleague, "weekly"), "Edit").click();
    await colleague.getByLabel(label).fill(text);
    await button(colleague, "Save").click();
    await expect(region(colleague, "Edit weekly")).toBeHidden();
  };
  await editElsewhere("Threshold", "2,5 %");
  await button(weekly, "Pause").click();
  await expect(weekly).toContainText(/has changed since.*2\.5%/);
  await button(weekly, "Pause").click();
  await expect(weekly).toContainText("paused");
  await button(weekly, "Edit").click();
  await page.getByLabel("When").fill("0 3 * * 0");
  await page.getByLabel("Bisect each").uncheck();
  await editElsewhere("Threshold", "3");
  await button(page, "Save").click();
  await expect(page.getByText("“Threshold, in %” is now 3")).toBeVisible();
  await button(page, "Put my edits on top").click();
  await button(page, "Save").click();
  await expect(weekly).toContainText(/paused.*0 3 \* \* 0.*3(\.0)?%Bisectionoff/);
  await button(weekly, "Remove").click();
  await button(page, "Remove it").click();
  await expect(weekly).toBeHidden();
});

test("a webhook is added, tried and removed", async ({ page }) => {
  const paths: string[] = [];
  const listener = createServer((request, response) => {
    paths.push(request.url);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  try {
    await signIn(page);
    await page.goto("/nightly/webhooks");
    await page.getByLabel("Name").fill("chat");
    await page.getByLabel("Address").fill("no address");
    await button(page, "Add webhook").click();
    await expect(page.getByLabel("Address")).toHaveAttribute("aria-invalid", "true");
    await page.getByLabel("Address").fill(`http://127.0.0.1:${listener.address().port}/secret`);
    await button(page, "Add webhook").click();
    await button(page, "Send a trial").click();
    await expect(region(page, "Webhooks")).toContainText("delivered");
    await expect(region(page, "Webhooks")).not.toContainText("secret");
    expect(paths).toEqual(["/secret"]);
    await expectUsableByAll(page);
    await button(page, "Remove").click();
    await button(page, "Remove it").click();
    await expect(page.getByText("No webhook yet")).toBeVisible();
  } finally {
    listener.close();
  }
});
