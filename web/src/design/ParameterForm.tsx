import type { ReactNode } from "react";

import { findingAt, type Schemas } from "../api/client";
import { SelectField, TextField } from "../components/controls";
import { formatWhole } from "../text/units";
import { type Draft, withValue } from "./draft";

interface Props {
  engine: Schemas["EngineDescription"];
  draft: Draft;
  /** The values of the named set. */
  named: Schemas["SetEntry"]["parameters"];
  /** Those of the last valid set, which tell what parameters apply. */
  current: Schemas["SetEntry"]["parameters"];
  error: Error | null;
  onChange: (draft: Draft) => void;
}

/** A field for each parameter of the engine's manifest that applies. */
export function ParameterForm({
  engine,
  draft,
  named,
  current,
  error,
  onChange,
}: Props): ReactNode {
  const fields = Object.entries(engine.parameters).map(([name, parameter]) => {
    const typed = draft.overrides.get(name);
    if (!(name in current) && typed === undefined) return null;
    const usual = String(named[name] ?? parameter.default);
    const fixed = parameter.otherwise !== null && current[name] === parameter.otherwise;
    const field = {
      label: name,
      error: findingAt(error, name),
      value: typed ?? (fixed ? String(parameter.otherwise) : usual),
      onChange: (value: string) =>
        onChange(withValue(draft, name, value === usual ? "" : value, engine.parameters)),
    };
    if (parameter.type === "integer") {
      const range = `${formatWhole(parameter.minimum)} to ${formatWhole(parameter.maximum)}`;
      const hint = [parameter.description, `(${range})`].join(" ");
      return <TextField key={name} {...field} hint={hint} placeholder={usual} />;
    }
    const choices =
      parameter.type === "boolean" ? ["false", "true"] : Object.keys(parameter.choices);
    return <SelectField key={name} {...field} hint={parameter.description} choices={choices} />;
  });
  return <div className="fields">{fields}</div>;
}
