import { button, expect, expectUsableByAll, scriptBytes, signIn, test } from "./support/test";

const SCRIPT_BUDGET_BYTES = 400_000;

/** Each page, with something that shows only once it has loaded. */
const PAGES = {
  "/?testbed=rig-desk&baseline=1": "Ratios are to",
  "/set?spec=picnic3-L1": "Always 12,000",
  "/results/2": "Always 12,000",
  "/design": "This makes",
  "/design?mode=explore&spec=picnic3-L1:N=15..16": "Searched",
  "/lab": "x86 \\(rig-desk\\)",
  "/lab/queue": "Lane",
  "/lab/engines": "named sets",
  "/lab/imports": "Result file",
  "/lab/tokens": "Create token",
  "/sign-in": "Ask an admin",
};

test("a result and its job name their testbed in words", async ({ page }) => {
  await page.goto("/results/2");
  await expect(page.getByText("Of portable on x86 (rig-desk).")).toBeVisible();
  await page.goto("/submissions/1");
  await expect(page.getByRole("cell", { name: "x86 (rig-desk)" }).first()).toBeVisible();
});

for (const [path, loaded] of Object.entries(PAGES)) {
  test(`${path} passes axe in both themes, and fits a phone`, async ({ page }) => {
    await signIn(page);
    await page.goto(path);
    await expect(page.getByText(new RegExp(loaded)).first()).toBeVisible();
    await expectUsableByAll(page);
  });
}

test("the first page stays within its budget of script", async ({ page }) => {
  await page.goto("/?testbed=rig-desk");
  await expect(page.locator("canvas").first()).toBeVisible();
  const bytes = await scriptBytes(page);
  console.log(`Script sent for the first page: ${bytes} bytes`);
  expect(bytes).toBeLessThanOrEqual(SCRIPT_BUDGET_BYTES);
});

test("the keyboard reaches the filters, and the theme is remembered", async ({ page }) => {
  // Unfinished jobs, which other tests leave, would put a link to the queue first.
  await page.route("**/api/v1/jobs?*", (route) => route.fulfill({ json: { items: [], total: 0 } }));
  await page.goto("/?testbed=rig-desk");
  await expect(page.getByRole("searchbox")).toBeVisible();
  for (const key of ["Tab", "Enter", "Tab", "Tab", "Enter", "Space", "Escape"]) {
    await page.keyboard.press(key);
  }
  await expect(button(page, "Level: 1")).toBeFocused();
  await button(page, "Use the dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("what is missing, empty or unreachable says what to do", async ({ page }) => {
  await page.goto("/nowhere");
  await expect(page.getByText("There is no such page")).toBeVisible();
  await page.goto("/results/999999");
  await expect(page.getByRole("alert")).toContainText("no result 999999");
  await page.goto("/set?spec=picnic3-L2");
  await expect(page.getByRole("alert")).toContainText("did you mean");
  await page.goto("/set?spec=biscuit256s");
  await expect(page.getByRole("link", { name: "Measure it" })).toBeVisible();

  await page.route("**/api/v1/rows?*", (route) => route.abort());
  await page.goto("/");
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.getByRole("searchbox")).toBeVisible();
});
