import { crc32 } from "node:zlib";

import type { Locator } from "@playwright/test";

import { MARKUP, WEAK_SET } from "./support/fixtures";
import { call, enrolRig, report } from "./support/rig";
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

const DESK = "/?testbed=rig-desk";

const setsIn = (ranking: Locator) => ranking.getByRole("rowheader").getByRole("link");
const placeOf = (ranking: Locator, spec: string) => rowOf(ranking, spec).getByRole("cell").first();

test("each testbed has its own ranking until the reader asks otherwise", async ({ page }) => {
  await page.goto("/?testbed=rig-desk&testbed=rig-laptop");
  const desk = region(page, "x86 (rig-desk)");
  await expect(desk).toContainText("TSC ticks");
  await expect(placeOf(desk, "picnic-L1-full")).toHaveText("1");
  await expect(placeOf(region(page, "x86 (rig-laptop)"), "biscuit128f")).toHaveText("1");
  // Its timings did not settle.
  await expect(placeOf(region(page, "x86 (rig-laptop)"), "picnic3-L1")).toHaveText("–");
  await expect(rowOf(desk, "picnic3-L1")).toContainText("8.00 M");

  await button(page, "Ranking").click();
  await page.getByLabel("Rank different testbeds").click();
  await expect(page.getByText("ranked together, as you asked")).toBeVisible();
  await expect(placeOf(region(page, "2 rankings together"), "picnic-L1-full")).toHaveText("1");

  await page.goto("/?origin=published&q=picnic-L1-FS&together=yes");
  await expect(page.getByRole("cell", { name: /^KZ20: .*Daniel Kales/ }).first()).toBeVisible();
});

test("kinds stand apart, and a failed constant-time check shows everywhere", async ({ page }) => {
  const rig = await enrolRig("rig-kinds", "Kinds");
  await report(rig, {
    biscuit192f: { signature: 11_000, sign: 30e6, leak: "a branch on the key" },
    "picnic3-iL1-M72": { signature: 0, sign: 0, status: "crashed" },
  });
  await rig.quarantine("Put away");
  await page.goto("/?testbed=rig-kinds&sort=keygen&together=yes");
  await expect(setsIn(region(page, "x86 (rig-kinds), signature"))).toHaveText(["biscuit192f"]);
  await expect(setsIn(region(page, "x86 (rig-kinds), identification"))).toHaveText([
    "picnic3-iL1-M72",
  ]);
  await expect(rowOf(page, "biscuit192f")).toContainText("not constant-time");
  await expect(page.getByText("‡ not constant-time: biscuit192f")).toBeVisible();

  await page.goto("/?testbed=rig-kinds");
  await button(page, "Export").click();
  const csv = String(await saved(page, button(page, "CSV")));
  const ofCommand = await page.request.get(
    "/api/v1/comparison/export?format=csv&testbed=rig-kinds",
  );
  expect(csv).toBe(await ofCommand.text());
  expect(csv).toContain("a branch on the key");
});

test("weak and faulty sets are flagged, and get no place unless asked for", async ({ page }) => {
  await page.goto(DESK);
  const desk = region(page, "x86 (rig-desk)");
  const plot = region(page, "Plot: x86 (rig-desk)").getByRole("img");
  await expect(rowOf(desk, WEAK_SET)).toContainText("below its level");
  await expect(placeOf(desk, WEAK_SET)).toHaveText("–");
  await expect(rowOf(desk, "biscuit128s")).toContainText("incorrect");
  await expect(plot).toHaveAccessibleName(
    /front: biscuit128f[ †]*; picnic3-L1 † ‡; picnic-L1-full † ‡\.$/,
  );

  await button(rowOf(desk, "picnic3-L1"), /warnings/).click();
  await expect(page.getByRole("dialog")).toContainText("Picnic is not a standard");
  await page.keyboard.press("Escape");

  await button(page, "Ranking").click();
  await page.getByLabel("Rank sets that are below").click();
  await expect(placeOf(desk, WEAK_SET)).toHaveText("1");
  await expect(plot).toHaveAccessibleName(new RegExp(`front: ${WEAK_SET} † ‡\\.$`));
  await expect(page.getByText("are ranked, as you asked")).toBeVisible();
});

test("filters, columns, order and baseline all live in the link", async ({ page }) => {
  await page.goto(DESK);
  const desk = region(page, "x86 (rig-desk)");
  await page.getByRole("searchbox").pressSequentially("picnic-L");
  await button(page, "Columns").click();
  await page.getByRole("checkbox", { name: "TLS handshake" }).click();
  await page.getByRole("checkbox", { name: "Fits TLS" }).click();
  await page.keyboard.press("Escape");
  await button(desk, "Signature").click();
  await expect(page).toHaveURL(/sort=signature/);
  await button(desk, "Signature").click();
  await button(desk, /^Use picnic-L1-full/).click();
  await page.getByLabel("X axis").selectOption("Public key + signature");
  await expect(page).toHaveURL(/x=key-and-signature/);

  await page.reload();
  await expect(setsIn(desk)).toHaveText(["picnic-L5-FS", "picnic-L1-FS", "picnic-L1-full"]);
  await expect(rowOf(desk, "picnic-L1-FS")).toContainText("≈ 1.02× noise");
  await expect(rowOf(desk, "picnic-L1-FS")).toContainText("100,870");
  await expect(rowOf(desk, "picnic-L5-FS").locator(".worse").nth(2)).toHaveText("6.00×");
  // Times come with no interval, so their ratios get no colour.
  await expect(rowOf(desk, "picnic-L5-FS").getByText("6.00× ?").first()).toHaveClass("under");
  await expect(rowOf(desk, "picnic-L5-FS").getByText("no", { exact: true })).toBeVisible();
  await expect(page.getByRole("img", { name: /against Public key \+ signature/ })).toBeVisible();

  await button(page, "Level").click();
  await page.getByRole("checkbox", { name: /^5/ }).click();
  await expect(setsIn(desk)).toHaveText(["picnic-L5-FS"]);
  await page.goBack();
  await expect(setsIn(desk)).toHaveCount(3);
  await page.getByRole("searchbox").fill("no such scheme");
  await expect(page.getByRole("heading", { name: "No row matches" })).toBeVisible();
});

test("a filter by level counts the rows of unknown level, and can include them", async ({
  page,
}) => {
  const notice = page.getByText(/leaves out [\d,]+ rows? whose level is not known/);
  await page.goto("/?level=5&origin=published");
  await expect(notice).toBeVisible();
  await button(page, "Include unknown levels").click();
  await expect(page).toHaveURL(/level=none/);
  await expect(notice).toBeHidden();
});

test("a pinned link keeps its figures when the set is measured again", async ({ page }) => {
  const rig = await enrolRig("rig-pinned", "Pinned");
  await report(rig, { biscuit128f: { signature: 6000, sign: 30e6 } });
  await page.goto("/?testbed=rig-pinned");
  await button(page, "Share").click();
  await button(page, "Pin 1 row").click();
  await expect(page).toHaveURL(/pin=\d+/);
  const pinnedLink = page.url();

  await report(rig, { biscuit128f: { signature: 6000, sign: 70e6 } });
  await rig.quarantine("Put away");
  await page.reload();
  await expect(rowOf(page, "biscuit128f")).toContainText("30.0 M");
  await button(page, "Show the latest").click();
  await expect(rowOf(page, "biscuit128f")).toContainText("70.0 M");

  await signIn(page);
  await page.goto("/lab/retractions?testbeds=rig-pinned");
  await expect(page.getByText("This covers 2 results.")).toBeVisible();
  await page.getByLabel("Reason").fill("A loose cable");
  await button(page, "Retract").click();
  await expect(region(page, "Audit log")).toContainText("A loose cable");
  await expectUsableByAll(page);
  await page.goto(pinnedLink);
  await expect(rowOf(page, "biscuit128f")).toContainText("retracted");
  await expect(placeOf(region(page, "x86 (rig-pinned)"), "biscuit128f")).toHaveText("–");
  const [{ id: series }] = (await call("GET", "/series?testbed=rig-pinned")).items;
  for (const link of [pinnedLink, "/?testbed=rig-desk"]) {
    await page.goto(`${link}&baseline=${series}`);
    await expect(page.getByText("A baseline of this link has been retracted")).toBeVisible();
  }

  await page.goto("/lab/retractions");
  await button(page, "Restore").click();
  await page.getByLabel("Why they are sound").fill("It was another cable");
  await button(page, "Restore them").click();
  await expect(region(page, "Audit log")).toContainText("restored");

  await page.goto("/?pin=999999,nonsense");
  await expect(page.getByText("This server lacks 2 pinned rows.")).toBeVisible();
});

test("published figures stand apart, with their citation", async ({ page }) => {
  await page.goto("/?origin=published&testbed=xeon-w2133&q=picnic-L1-FS");
  const paper = region(page, "KZ20: xeon-w2133, signature").first();
  await expect(paper).toContainText("Daniel Kales and Greg Zaverucha");
  await expect(paper.getByRole("row", { name: /Table 2/ }).first()).toContainText("1.37 ms");
  await expect(paper.getByRole("columnheader", { name: /cycles/ })).toHaveCount(0);

  const plot = region(page, "Plot: KZ20: xeon-w2133, signature").first();
  const svg = String(await saved(page, button(plot, "Save as SVG")));
  expect(svg).toMatch(/<desc>[^<]*@article\{KZ20,[^<]*<\/desc>/);
  const png = await saved(page, button(plot, "Save as PNG"));
  const start = png.indexOf("iTXtDescription");
  const end = start + 4 + png.readUInt32BE(start - 4);
  expect(png.toString("utf8", start, end)).toContain("@article{KZ20,");
  expect(png.readUInt32BE(end)).toBe(crc32(png.subarray(start, end)));
});

test("a phone shows the whole of the figure that ranks the rows", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  // The papers have the longest names and units.
  await page.goto("/?origin=published&rankings=all");
  await expect(page.locator("th[aria-sort]").first()).toBeVisible();
  const cut = await page.locator("th[aria-sort]").evaluateAll((headers) => {
    const edge = (element) => element.getBoundingClientRect().right;
    return headers
      .filter((header) => edge(header) > edge(header.closest(".table-frame")) + 1)
      .map((header) => header.closest("table").ariaLabel);
  });
  expect(cut).toEqual([]);
});

test("the baseline buttons are in view on a laptop", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(
    `${DESK}&columns=signature,keygen,sign,verify,sign-time,verify-time,sign-stack,sign-heap,verify-stack,verify-heap,tls-handshake,static`,
  );
  const { x, width } = await button(page, /^Use picnic-L1-full/).boundingBox();
  const frame = page.getByRole("group", { name: "Ranking on x86 (rig-desk)" });
  expect(await frame.evaluate((box) => box.scrollWidth > box.clientWidth)).toBe(true);
  expect(x + width).toBeLessThan(1280 - 16);
});

test("tables and plots are exported with their conditions", async ({ page }) => {
  await page.goto(DESK);
  const svg = String(await saved(page, button(page, "Save as SVG")));
  const drawn = await page.evaluate(
    (text) => {
      const picture = new DOMParser().parseFromString(text, "image/svg+xml");
      return {
        text: picture.documentElement.textContent,
        bad: picture.querySelector("parsererror, img, b"),
      };
    },
    // The policy forbids the picture's own styles in this page, which only reads it.
    svg.replace(/<style[^]*<\/style>| style="[^"]*"/g, ""),
  );
  expect(drawn.bad).toBeNull();
  for (const text of ["Sign (TSC ticks)", "picnic3-L1", "below level", "key-exposure", MARKUP]) {
    expect(drawn.text).toContain(text);
  }
  const png = await saved(page, button(page, "Save as PNG"));
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 2700]);

  await button(page, "Export").click();
  expect(String(await saved(page, button(page, "CSV")))).toMatch(
    /^"picnic3-L1",.*"ok","rig-desk","tsc-ticks",.*,8000000,7760000,8240000,9,.*,3,"2","picnic3-L1 \(portable\)"/m,
  );
  expect(String(await saved(page, button(page, "Markdown")))).toContain("| Sign (TSC ticks) |");
  expect(String(await saved(page, button(page, "LaTeX")))).toMatch(
    /^3 & picnic3-L1\\textsuperscript.* & 8\.00 M /m,
  );
  expect(String(await saved(page, button(page, "x86 (rig-desk) as SUPERCOP")))).toContain(
    "crypto_sign picnic3-L1 cycles 59 8000000 ",
  );
  expect(String(await saved(page, button(page, "x86 (rig-desk) as pqm4")))).toContain(
    "picnic3-L1 (exposes its key) (9 executions),portable,",
  );
});

test("users' text stays text, in tooltips and logs too", async ({ page }) => {
  await page.goto("/?testbed=rig-laptop&q=picnic3");
  // A lone point lies in the middle of the grid, which the axes' labels push a little aside.
  const canvas = region(page, "Plot: x86 (rig-laptop)").locator("canvas").first();
  await canvas.scrollIntoViewIfNeeded();
  const { x, y, width, height } = (await canvas.boundingBox()) ?? expect(null).not.toBeNull();
  const tip = page.locator(".chart-tip");
  await expect(async () => {
    for (let right = 0; right < 60; right += 8) {
      for (let up = -8; up < 24; up += 8) {
        await page.mouse.move(x + width / 2 + right, y + height / 2 - up);
        if (await tip.count()) return;
      }
    }
    throw new Error("No tooltip appeared.");
  }).toPass();
  await expect(tip).toContainText(MARKUP);
  await expect(page.locator("main img, main b")).toHaveCount(0);

  await page.goto(DESK);
  await rowOf(page, "picnic3-L1").getByRole("link", { name: "portable" }).click();
  await expect(region(page, "Log")).toContainText(MARKUP);
  await expect(region(page, "How it was obtained")).toContainText(MARKUP);
  await expect(page.locator("main img, main b")).toHaveCount(0);
});

test("a set's page gathers formulas, measurements, papers and history", async ({ page }) => {
  await page.goto(DESK);
  await rowOf(region(page, "x86 (rig-desk)"), "picnic3-L1")
    .getByRole("link", { name: "picnic3-L1" })
    .click();
  await expect(region(page, "Security")).toContainText("Exposes its key");
  await expect(region(page, "Published and imported")).toContainText("ABE21");
  await expect(region(page, "Measured here")).toContainText("rig-laptop");
  await expect(region(page, "Figures under a like name")).toContainText("picnic3-L1-M252, in KZ20");
  await expect(region(page, "Memory")).toContainText("on x86 (rig-desk)");
  await expect(region(page, "Time by phase")).toContainText("Hashing takes 80.0%");
  await expect(region(page, "Memory")).toContainText("161,000 bytes");
  await expect(region(page, "Memory")).toContainText("only a run there tells");
  await expect(region(page, "Memory")).not.toContainText("too much");
  await page.getByText("As a table").click();
  await expect(page.getByRole("row", { name: /8,000,000/ })).toContainText("gcc 12");

  // A link from another testbed's row, or from an older result, opens at that very result.
  await page.goto("/?testbed=rig-laptop");
  await rowOf(region(page, "x86 (rig-laptop)"), "picnic3-L1")
    .getByRole("link", { name: "picnic3-L1" })
    .click();
  await expect(region(page, "Memory")).toContainText("on x86 (rig-laptop)");
  await page.goto("/results/1");
  await page.getByRole("link", { name: "The set’s page" }).click();
  await expect(page.getByLabel("A closer look at")).toHaveValue("1");
  await expect(region(page, "Distribution of samples")).toContainText("8,640,000 to 9,360,000");
});
