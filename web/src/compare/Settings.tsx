/** The choice of axes, of columns, and of what takes part in a ranking. */

import { type ReactNode, useId } from "react";

import { Options, Popover, Tick } from "../components/controls";
import { type Figure, FIGURES, findFigure, hasFigure } from "../figures/catalogue";
import type { Row } from "../figures/row";
import { toggled } from "../text/query";
import type { ViewProps } from "./useView";
import { TLS_COLUMN } from "./view";

const GROUPS = [...new Set(FIGURES.map(({ group }) => group))];

interface Props extends ViewProps {
  /** The figures that some row has. */
  offered: readonly Figure[];
}

export function offeredFigures(rows: readonly Row[]): Figure[] {
  return FIGURES.filter((figure) => hasFigure(rows, figure));
}

function AxisChoice({ name, offered, view, change }: Props & { name: "x" | "y" }): ReactNode {
  const id = useId();
  const axis = view[name];
  const choices = FIGURES.filter((figure) => figure === axis.figure || offered.includes(figure));
  const label = `${name.toUpperCase()} axis`;
  return (
    <span className="row axis-choice">
      <label htmlFor={id} className="muted small">
        {label}
      </label>
      <select
        id={id}
        value={axis.figure.key}
        onChange={(event) =>
          change({ [name]: { ...axis, figure: findFigure(event.target.value) } })
        }
      >
        {GROUPS.map((group) => (
          <optgroup key={group} label={group}>
            <Options
              choices={choices
                .filter((figure) => figure.group === group)
                .map(({ key, label }) => ({ value: key, label }))}
            />
          </optgroup>
        ))}
      </select>
      <button
        aria-label={`Log scale for ${name.toUpperCase()}`}
        aria-pressed={axis.log}
        onClick={() => change({ [name]: { ...axis, log: !axis.log } })}
      >
        Log
      </button>
    </span>
  );
}

function ColumnChoices({ offered, shown, view, change }: Props & { shown: string[] }): ReactNode {
  const chosen = view.columns ?? shown;
  const tick = (key: string, label: string): ReactNode => (
    <Tick
      key={key}
      checked={chosen.includes(key)}
      onChange={() => change({ columns: toggled(chosen, key) })}
    >
      {label}
    </Tick>
  );
  return (
    <>
      {GROUPS.map((group) => (
        <fieldset key={group}>
          <legend>{group}</legend>
          <div className="two">
            {FIGURES.filter((figure) => figure.group === group)
              .filter((figure) => offered.includes(figure) || chosen.includes(figure.key))
              .map(({ key, label }) => tick(key, label))}
            {group === "Size" && tick(TLS_COLUMN, "Fits TLS")}
          </div>
        </fieldset>
      ))}
      <div>
        <button disabled={!view.columns} onClick={() => change({ columns: undefined })}>
          Usual columns
        </button>
      </div>
    </>
  );
}

export function Settings(props: Props & { shown: string[] }): ReactNode {
  const { view, change } = props;
  return (
    <div className="row spread">
      <div className="row spread">
        <AxisChoice {...props} name="x" />
        <AxisChoice {...props} name="y" />
      </div>
      <div className="row">
        <Popover label="Columns" name="Choose columns">
          <ColumnChoices {...props} />
        </Popover>
        <Popover
          label="Ranking"
          name="Rules of ranking"
          className={view.rankBelowLevel || view.rankTogether ? "menu active" : "menu"}
        >
          <Tick checked={view.rankBelowLevel} onChange={(on) => change({ rankBelowLevel: on })}>
            Rank sets that are below their level
          </Tick>
          <Tick checked={view.rankTogether} onChange={(on) => change({ rankTogether: on })}>
            Rank different testbeds and counters together
          </Tick>
        </Popover>
      </div>
    </div>
  );
}
