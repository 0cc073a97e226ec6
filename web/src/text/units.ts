/** The one place where figures become text. It rounds as the command line does. */

export const UNKNOWN = "–";
type Known = number | null | undefined;

// Medians and means often fall on a tie, which Python gives to the even digit.
const roundingMode = "halfEven";
const whole = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 0, roundingMode });
const threeDigits = new Intl.NumberFormat("en-GB", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  roundingMode,
});
const moment = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });
const relative = new Intl.RelativeTimeFormat("en-GB");

function scaled(value: number, units: readonly string[]): string {
  // Rounding comes first, so that 999,999 reads "1.00 M" and not "1000 k".
  const rounded = Number(threeDigits.format(value).replaceAll(",", ""));
  const power = units.findLastIndex((_, index) => index === 0 || rounded >= 1000 ** index);
  return `${threeDigits.format(rounded / 1000 ** power)} ${units[power] ?? ""}`.trim();
}

export function formatCount(value: Known): string {
  if (value == null) return UNKNOWN;
  return value < 999.5 ? whole.format(value) : scaled(value, ["", "k", "M", "G", "T"]);
}

export function formatTime(nanoseconds: Known): string {
  return nanoseconds == null ? UNKNOWN : scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
}

/** In full, since sizes are compared to the byte. */
export function formatWhole(value: Known): string {
  return value == null ? UNKNOWN : whole.format(value);
}

export function formatShare(fraction: Known): string {
  return fraction == null ? UNKNOWN : `${(100 * fraction).toFixed(1)}%`;
}

export function formatRatio(ratio: number): string {
  return `${threeDigits.format(ratio)}×`;
}

export function formatMoment(timestamp: string): string {
  return moment.format(new Date(timestamp));
}

const PERIODS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function formatAge(timestamp: string): string {
  const seconds = (Date.now() - Date.parse(timestamp)) / 1000;
  const period = PERIODS.find(([, length]) => seconds >= length);
  return period ? relative.format(-Math.floor(seconds / period[1]), period[0]) : "just now";
}

export function counted(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** An identifier such as `build-failed` or `key_recovery`, as a label. */
export function humanise(identifier: string): string {
  const words = identifier
    .replace(/[-_]/g, " ")
    .replace(/\b(cpu|ram|supercop)(?=s?\b)/g, (name) => name.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const naturalOrder = new Intl.Collator("en-GB", { numeric: true }).compare;

/** As `mpcbench check` prints it: with as many decimals as show a narrow miss for what it is. */
export function formatStrength(bits: number, required: number): string {
  const rounded = (decimals: number): number => Number(bits.toFixed(decimals));
  return bits.toFixed(
    [2, 5].find((each) => rounded(each) !== required || rounded(7) === required) ?? 8,
  );
}

const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

export function formatDay(timestamp: string): string {
  return day.format(new Date(timestamp));
}

const oneDigit = new Intl.NumberFormat("en-GB", { style: "percent", maximumSignificantDigits: 1 });

/** A change too small for one decimal still shows its first digit. */
export function formatChange(fraction: Known): string {
  if (fraction == null) return UNKNOWN;
  if (fraction === 0) return "0%";
  const size = Math.abs(fraction);
  return (fraction < 0 ? "−" : "+") + (size < 0.0005 ? oneDigit.format(size) : formatShare(size));
}
