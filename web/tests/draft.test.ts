import { expect, test } from "vitest";

import { isSweep, readDraft, withValue, writeDraft } from "../src/design/draft";

test.each([
  ["a", {}, false],
  ["e@1/a:N=32,M=auto", { N: "32", M: "auto" }, false],
  ["a:N=16,32,64,M=auto", { N: "16,32,64", M: "auto" }, true],
  ["a:N=16,,tau=28..40", { N: "16,", tau: "28..40" }, true],
])("%s is taken apart and put together again", (spec, overrides, sweep) => {
  const draft = readDraft(spec);
  expect(Object.fromEntries(draft.overrides)).toEqual(overrides);
  expect([writeDraft(draft), isSweep(draft)]).toEqual([spec, sweep]);
});

test("a change drops the overrides that depend on it, and no others", () => {
  const parameters = { N: { when: "scheme != 'one'" }, s: { when: null } };
  const changed = (name, value) =>
    writeDraft(withValue(readDraft("a:N=4,s=2"), name, value, parameters));
  expect(changed("scheme", "one")).toBe("a:s=2,scheme=one");
  expect(changed("s", " ")).toBe("a:N=4");
});
