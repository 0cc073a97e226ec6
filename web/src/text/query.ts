/** View state as a plain query string, `level=1&level=3`, which reads well in a paper. */

export type Query = Record<string, string | string[] | undefined>;

export function parseQuery(text: string): Query {
  const parameters = new URLSearchParams(text);
  return Object.fromEntries(
    [...new Set(parameters.keys())].map((key) => {
      const values = parameters.getAll(key);
      return [key, values.length === 1 ? values[0] : values];
    }),
  );
}

export function stringifyQuery(query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    all(value).map((item) => [key, item]),
  );
  const text = new URLSearchParams(pairs).toString().replace(/%2C|%3A/g, decodeURIComponent);
  return text && `?${text}`;
}

export function all(value: Query[string]): string[] {
  return value === undefined ? [] : [value].flat();
}

export function one(value: Query[string]): string | undefined {
  return all(value)[0];
}

export function toggled(values: readonly string[], value: string): string[] {
  return values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
}
