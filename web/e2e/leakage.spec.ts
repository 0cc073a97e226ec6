import type { Locator } from "@playwright/test";

import { call } from "./support/rig";
import {
  button,
  expect,
  expectUsableByAll,
  region,
  rowOf,
  saved,
  signIn,
  test,
} from "./support/test";

const SPEC = "picnic3-L1-sep:N=4,M=4,tau=2,hedged=true";

/** How many lines of ink stand clear of each other above the first rule across a chart. */
const linesAbovePlot = (chart: Locator) =>
  chart.evaluate((canvas: HTMLCanvasElement) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    let [lines, before] = [0, 0];
    for (let y = 0; y < height; y++) {
      const row = data.subarray(4 * width * y, 4 * width * (y + 1));
      const inked = row.filter((part, index) => part !== row[index % 4]).length / 4;
      if (inked > width / 2) return lines;
      if (before && !inked) lines++;
      before = inked;
    }
    return 0;
  });

test("an assessment is queued, traced by a real agent and plotted", async ({ page }) => {
  // The agent builds and checks the engine before it traces.
  test.slow();
  await signIn(page);
  await page.goto("/leakage");
  await expect(page.getByText("Nothing has been assessed yet")).toBeVisible();
  await expect(page.getByRole("combobox", { name: "Implementation" })).toHaveValue("masked-half");
  await page.getByLabel("Traces").fill("200,000");
  await button(page, "Assess").click();
  await expect(page.getByLabel("Traces")).toHaveAccessibleDescription(/past the limit/);
  await page.getByLabel("Traces").fill("200");
  await button(page, "Assess").click();

  await expect(region(page, "In progress")).toBeVisible();
  await expect(page.getByText("no evidence about a physical chip")).toBeVisible();
  const doubt = /Verdict: inconclusive. Known leaks need 2,500 traces/;
  await expect(page.getByText(doubt)).toBeVisible({ timeout: 180_000 });
  for (const name of ["fixed key against random keys", "random against random"]) {
    const verdict = rowOf(region(page, `Verdicts: ${name}`), "Value model");
    await expect(verdict).toContainText("inconclusive");
    await expect(verdict).toContainText("leaks, as it must");
  }
  await page.getByLabel("Show the curves of").selectOption("random-vs-random");
  await expect(region(page, "Declared regions")).toHaveCount(0);
  await page.getByLabel("Show the curves of").selectOption("fixed-vs-random");
  for (const model of ["Value model", "Distance model", "Second order"]) {
    await expect(region(page, model).locator(".chart:has(canvas)")).toHaveCount(2);
  }
  await expect(region(page, "Declared regions")).toContainText("Reads the public key");
  await expect(region(page, "Method")).toContainText(
    `mpcbench leakage ${SPEC} --impl masked-half --traces 200`,
  );
  await expectUsableByAll(page, async () => {
    // Two curves, the threshold and the public region, each on a line of its own.
    const curve = region(page, "Distance model").locator("canvas").first();
    await expect.poll(() => linesAbovePlot(curve)).toBeGreaterThanOrEqual(4);
  });
  const picture = (name: string) => saved(page, button(region(page, "Distance model"), name));
  const curve = String(await picture("Save the t curve as SVG"));
  for (const text of [SPEC, "Distance model", "Threshold, 5.7", "1. public-key", "physical chip"]) {
    expect(curve).toContain(text);
  }
  expect(curve).not.toContain("RETRACTED");
  expect((await picture("Save the t curve as PNG")).toString("latin1", 1, 4)).toBe("PNG");

  await page.getByRole("link", { name: "All assessments" }).click();
  await expect(rowOf(page, SPEC)).toContainText("inconclusive");
  await expectUsableByAll(page);
  const { items } = await call("GET", "/leakage-assessments");
  await page.goto(`/submissions/${items[0].job.submission_id}`);
  await expect(page.getByRole("link", { name: `Assessment ${items[0].id}` })).toBeVisible();
  await expect(region(page, "Results")).toHaveCount(0);

  await page.goto(`/leakage/${items[0].id}`);
  await page.getByRole("link", { name: "Retract", exact: true }).click();
  await expect(page.getByText("This covers 1 assessment.")).toBeVisible();
  await page.getByLabel("Reason").fill("A region is too wide");
  await button(page, "Retract").click();
  await expect(region(page, "Audit log")).toContainText("A region is too wide");
  await page.goto("/leakage");
  await expect(rowOf(page, SPEC)).toContainText("retracted");
  await expect(rowOf(page, SPEC)).not.toContainText("inconclusive");
  await page.goto(`/leakage/${items[0].id}`);
  await expect(page.getByText(/Retracted on .*A region is too wide/)).toBeVisible();
  expect(String(await picture("Save the growth as SVG"))).toContain(
    "RETRACTED: A region is too wide",
  );
});

/** Made-up figures of picnic3-L1 on a made-up emulated board. */
async function reportCosts(costs: Record<string, number>): Promise<void> {
  const [name, target] = ["rig-board", "emu-nucleo-l4r5zi"];
  const testbed = { name, description: "Board" };
  const { secret } = await call("POST", "/tokens", { name, role: "agent" });
  const capabilities = { target, toolchains: ["gcc"], counter_version: "1" };
  const enrolment = { name, version: "1", stations: [{ testbed, capabilities }] };
  const [{ id }] = await call("POST", "/agents", enrolment, secret);
  for (const [implementation, cost] of Object.entries(costs)) {
    const options = { target, implementation, samples: 1 };
    await call("POST", "/submissions", { specs: ["picnic3-L1"], options, testbed: name });
    const { assignment } = await call("POST", `/agents/${id}/claim`, undefined, secret);
    const operation = {
      samples: [cost],
      random_bytes: cost / 100,
      stack_bytes: 18_768,
      heap_bytes: 0,
    };
    const measurement = {
      ...{ status: "ok", testbed, implementation, measured_at: new Date().toISOString() },
      ...{ counter: "modelled-cycles", counter_version: "1" },
      ...{ static_bytes: 0, buffer_bytes: 14_000 },
      ...{ public_key_bytes: 35, secret_key_bytes: 52, signature_bytes: [12_000] },
      unmasked_implementation: implementation === "m4" ? null : "m4",
      build: { compiler: "gcc 12", sandbox: "none" },
      conditions: { disturbances: implementation === "masked-sni" ? ["busy"] : [] },
      gate: { name: "board", checks: [{ name: "round-trip", outcome: "passed" }] },
      operations: { keygen: operation, sign: operation, verify: operation },
    };
    await call("PUT", `/leases/${assignment.lease}/result`, measurement, secret);
  }
  await call("PUT", `/agents/${id}/health`, { quarantine: "It is made up" }, secret);
}

test("a masked result has its overhead, and the paper's row beside it", async ({ page }) => {
  await reportCosts({ m4: 200e6, "masked-half": 350e6, "masked-sni": 1200e6 });
  await page.goto("/set?spec=picnic3-L1");
  const costs = region(page, "Cost of masking");
  await expect(rowOf(costs, "masked-half")).toContainText(/1\.75×over m4.*546 M1\.81×2,025/);
  await expect(rowOf(costs, "masked-sni")).toContainText(/6\.00×over m4.*1\.66 G5\.50×158,172/);
  await expect(rowOf(costs, "masked-sni")).toContainText("disturbed");
  await expect(costs).toContainText("generator-wait");
  await expect(costs).not.toContainText("not-a-standard");
  await page.goto("/?testbed=rig-board");
  const ranking = region(page, "Emulated Cortex-M4 (rig-board)");
  await expect(rowOf(ranking, "masked-half")).toContainText("1.75×");
  await expect(rowOf(ranking, "masked-half")).toContainText("3,500,000");
  await expect(ranking).toContainText("leave out waiting for the chip’s generator");

  await page.goto("/?testbed=rig-board&impl=masked-half");
  await button(page, "Share").click();
  await button(page, "Pin 2 rows").click();
  await expect(page.getByText("Pinned to 2 fixed rows")).toBeVisible();
  await expect(rowOf(ranking, "masked-half")).toContainText("1.75×");

  // The set also has a host's result, of 161,000 bytes, which is the one shown by default.
  await rowOf(ranking, "masked-half").getByRole("link", { name: "picnic3-L1" }).click();
  const memory = region(page, "Memory");
  await expect(memory).toContainText("Of masked-half on Emulated Cortex-M4 (rig-board)");
  await expect(memory).toContainText(/32,768 bytes, against.*128 KiB25\.0%/);
  await expect(memory).not.toContainText("too much");
  const svg = String(await saved(page, button(memory, "Save the memory as SVG")));
  for (const text of ["32,768 bytes of RAM", "25.0%", "masked-half"]) expect(svg).toContain(text);
});
