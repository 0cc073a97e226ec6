import { expect, test } from "vitest";

import { readMemory } from "../src/text/memory";
import { wholeNumber } from "../src/text/numbers";
import { formatChange } from "../src/text/units";

test.each(["20000000", " 20,000,000 ", "20 000 000", "20_000_000", "2e7", "0.2E+8"])(
  "%s is twenty million",
  (text) => expect(wholeNumber(text)).toBe(20_000_000),
);

test.each(["", "1,5", "20.000", "0,500", "1,000 000", "-1", "0x10", "1.25e1", "9e99", "many"])(
  "%s is refused, not guessed at",
  (text) => expect(wholeNumber(text)).toBeUndefined(),
);

test.each(["32768", "32,768", "32 768 bytes", "32 KB", "32k", " 32KiB", "32.0 KB"])(
  "%s is 32,768 bytes",
  (text) => expect(readMemory(text)).toBe(32_768),
);

test.each(["", "lots", "-1", "32.768", "1,024 KB", "1.5", "32 kbit"])(
  "%s is no clear amount of memory",
  (text) => expect(readMemory(text)).toBeUndefined(),
);

test.each([
  [0, "0%"],
  [0.000123, "+0.01%"],
  [-0.123, "−12.3%"],
])("a change of %d is %s", (fraction, text) => expect(formatChange(fraction)).toBe(text));
