const PATTERNS = [
  [1],
  [1, 3],
  [1, 2, 5],
  [1, 1.5, 2, 3, 4, 5, 7],
  [1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9],
  Array.from({ length: 45 }, (_, index) => (5 + index) / 5),
  Array.from({ length: 90 }, (_, index) => (10 + index) / 10),
];
const ENOUGH_TICKS = 3;

export interface LogScale {
  min: number;
  max: number;
  ticks: number[];
}

/** A range close around positive values. Whole decades would squeeze most sizes into a corner. */
export function logScale(values: readonly number[]): LogScale {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max((most / least) ** 0.08, 1.15);
  const [min, max] = [least / margin, most * margin];
  const first = Math.floor(Math.log10(min));
  const decades = Array.from({ length: Math.ceil(Math.log10(max)) - first }, (_, i) => first + i);
  let ticks: number[] = [];
  for (const pattern of PATTERNS) {
    ticks = decades
      .flatMap((decade) => pattern.map((step) => Number(`${step}e${decade}`)))
      .filter((tick) => tick >= min && tick <= max);
    if (ticks.length >= ENOUGH_TICKS) break;
  }
  return { min, max, ticks };
}

const LEAST_SPAN = 0.06;

/** A linear axis, wide enough that its ticks still differ when rounded to three digits. */
export function linearScale(values: readonly number[]) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // The gap is a share of the span. The library itself widens a span of nothing.
  const gap = most > least ? Math.max(0, (LEAST_SPAN * most) / (most - least) - 1) / 2 : 0;
  return {
    type: "value",
    scale: true,
    boundaryGap: [gap, Math.max(gap, 0.06)],
    minInterval: values.every(Number.isInteger) ? 1 : 0,
  };
}
