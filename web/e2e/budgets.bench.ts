/** Measures the comparison with 5,000 stored results. It prints its figures and judges none. */

import type { Page } from "@playwright/test";

import { enrolRig } from "./support/rig";
import { expect, test } from "./support/test";

const RUNS = 7;
const FILTERS = ["N=32", "M=7", "picnic", "tau=41", ""];

/** Five sweeps of 1,000 sets on one testbed, since one large ranking is the hardest to show. */
async function storeResults(): Promise<void> {
  const rig = await enrolRig("rig-large", "Large");
  let seed = 1;
  const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  for (const tau of [40, 41, 42, 43, 44]) {
    await rig.measure([`picnic3-L1:N=16,32,M=300..799,tau=${tau}`], () => {
      const signature = Math.round(8000 + 20_000 * random());
      return { signature, sign: (1e11 / signature) * (1 + 4 * random()) };
    });
  }
}

/** When the table has been painted, and when the plot has, in milliseconds from navigation. */
function watchLoading(): void {
  const whenPainted = (selector: string) =>
    new Promise<number>((resolve) => {
      const look = (): void => {
        if (document.querySelector(selector)) setTimeout(() => resolve(performance.now()));
        else requestAnimationFrame(look);
      };
      look();
    });
  window.painted = Promise.all([whenPainted("tbody tr"), whenPainted("canvas")]);
}

/** From the keystroke until the filtered table is painted, and until the plot is too. */
function timeFilter(page: Page, text: string): Promise<number[]> {
  return page.getByRole("searchbox").evaluate(async (input, text) => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const ranking = document.querySelector("[aria-label='rig-large']");
    const plot = document.querySelector("[aria-label='Plot: rig-large'] .chart");
    const [rows, points] = [ranking.textContent, plot.ariaLabel];
    const start = performance.now();
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
    input.dispatchEvent(new Event("input", { bubbles: true }));
    do await frame();
    while (ranking.textContent === rows);
    const table = performance.now() - start;
    while (plot.ariaLabel === points) await frame();
    await frame();
    await frame();
    return [table, performance.now() - start];
  }, text);
}

/** Reads the processor time of the page's main thread since last asked, which load hardly changes. */
async function processorClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  let before = 0;
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    const now = 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
    const spent = now - before;
    before = now;
    return spent;
  };
}

function print(what: string, times: number[]): void {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  console.log(
    `${what}: median ${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`,
  );
}

test("5,000 rows", async ({ browser, baseURL }) => {
  test.setTimeout(1_800_000);
  await storeResults();
  const [loads, filters]: number[][][] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    // A new context has an empty cache.
    const context = await browser.newContext({ baseURL });
    const page = await context.newPage();
    await page.addInitScript(watchLoading);
    const spent = await processorClock(page);
    await page.goto("/");
    loads.push([...(await page.evaluate(() => window.painted)), await spent()]);
    await expect(page.getByText("5,000 rows", { exact: true })).toBeVisible();
    await page.getByRole("searchbox").focus();
    await spent();
    for (const text of FILTERS) filters.push([...(await timeFilter(page, text)), await spent()]);
    await context.close();
  }
  for (const [index, part] of [
    "until the table shows",
    "until the plot shows",
    "processor time for both",
  ].entries()) {
    print(
      `First visit, ${part}`,
      loads.map((times) => times[index]),
    );
    print(
      `A filter, ${part}`,
      filters.map((times) => times[index]),
    );
  }
});
