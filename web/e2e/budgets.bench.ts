/** Measures the comparison with 5,000 stored results. It prints its figures and judges none. */

import type { Page } from "@playwright/test";

import { enrolRig } from "./support/rig";
import { expect, test } from "./support/test";

const RUNS = 7;
const FILTERS = ["N=16", "M=7", "picnic", "tau=41", ""];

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
    const plot = document.querySelector(".chart");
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
    await page.goto("/");
    loads.push(await page.evaluate(() => window.painted));
    await expect(page.getByText("5,000 rows", { exact: true })).toBeVisible();
    for (const text of FILTERS) filters.push(await timeFilter(page, text));
    await context.close();
  }
  for (const [index, part] of ["table", "plot"].entries()) {
    print(
      `First visit, until the ${part} shows`,
      loads.map((times) => times[index]),
    );
    print(
      `A filter, until the ${part} shows`,
      filters.map((times) => times[index]),
    );
  }
});
