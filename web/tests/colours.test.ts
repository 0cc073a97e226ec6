import { expect, test } from "vitest";

import { schemesByColour } from "../src/compare/plot";
import { row } from "./rows";

test("our schemes get colours first, then measured ones with a level, and quoted ones last", () => {
  const rows = [
    row(1, 1, { scheme: "aimer", origin: "imported", verdict: "claimed" }),
    row(1, 1, { scheme: "ecdsa", verdict: "claimed", level: null }),
    row(1, 1, { scheme: "faest", verdict: "claimed" }),
    row(1, 1, { scheme: "picnic3", verdict: "exposes-key" }),
    row(1, 1, { scheme: "picnic1", verdict: "meets-level" }),
  ];
  expect(schemesByColour(rows)).toEqual(["picnic1", "picnic3", "faest", "ecdsa", "aimer"]);
});
