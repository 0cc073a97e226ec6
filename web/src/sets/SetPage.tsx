import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { checkQuery, enginesQuery, resultQuery } from "../api/queries";
import { useRows } from "../api/rows";
import { SelectField } from "../components/controls";
import { Card, Facts, Page } from "../components/layout";
import { RowTables } from "../components/RowTables";
import { LevelBadge, Warnings } from "../components/sets";
import { Empty, Loaded } from "../components/states";
import { counterName, hasFailed } from "../figures/rankings";
import type { Row } from "../figures/row";
import { SetLeakage } from "../leakage/SetLeakage";
import { Masking } from "../masking/Masking";
import { Memory } from "../results/Memory";
import { Phases } from "../results/Phases";
import { NoFigures } from "../results/Provenance";
import { Samples } from "../results/Samples";
import { useQueryState } from "../shell/useQueryState";
import { one } from "../text/query";
import { History } from "./History";
import { Security, Sizes } from "./Predicted";

type Report = Schemas["CheckReport"];

function Parameters({ set }: { set: Report }): ReactNode {
  const engine = useQuery(enginesQuery).data?.find(({ name }) => name === set.engine);
  return (
    <Card title="Parameters">
      <Facts
        facts={[
          ["Engine", `${set.engine}, specification ${set.version}`],
          ["Implementations", set.implementations.join(", ")],
          ...Object.entries(set.parameters).map(
            ([name, value]) =>
              [
                name,
                <>
                  <strong>{String(value)}</strong>{" "}
                  <span className="muted small">{engine?.parameters[name]?.description}</span>
                </>,
              ] as const,
          ),
        ]}
      />
    </Card>
  );
}

function CloseUp({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useQuery(resultQuery(id))} what="the result">
      {(result) => (
        <>
          {result.status === "ok" ? (
            <>
              <div className="columns top">
                <Phases result={result} />
                <Memory result={result} />
              </div>
              <Samples result={result} />
            </>
          ) : (
            <NoFigures result={result} />
          )}
          <History seriesId={result.series_id} />
        </>
      )}
    </Loaded>
  );
}

function Figures({ spec, rows }: { spec: string; rows: Row[] }): ReactNode {
  const [query, change] = useQueryState();
  const ours = rows.filter(({ origin }) => origin === "measured");
  const others = rows.filter(({ origin }) => origin !== "measured");
  const chosen =
    ours.find(({ id }) => id === one(query.result)) ??
    ours.find((row) => !hasFailed(row)) ??
    ours[0];
  return (
    <>
      <div className="stack">
        {chosen ? (
          <Card title="Measured here" lead="The latest result of every implementation and testbed.">
            <RowTables rows={ours} />
          </Card>
        ) : (
          <Empty
            title="Not measured here yet"
            action={
              <Link to="/design" search={{ spec }} className="button primary">
                Measure it
              </Link>
            }
          >
            Timings, memory and history appear once an agent has run this set.
          </Empty>
        )}
        <Masking spec={spec} rows={rows} />
        <SetLeakage spec={spec} />
        {others.length > 0 && (
          <Card
            title="Published and imported"
            lead="From other machines and other code, so not to be ranked against ours."
          >
            <RowTables rows={others} />
          </Card>
        )}
      </div>
      {chosen && (
        <>
          <div className="card">
            <SelectField
              label="A closer look at"
              value={chosen.id}
              onChange={(result) => change({ result })}
              choices={ours.map((row) => ({
                value: row.id,
                label: `${row.implementation}${row.from ? ` at ${row.from}` : ""} on ${row.testbed} (${counterName(row.counter)}, ${row.compiler ?? ""}, ${row.messageBytes ?? ""}-byte messages)`,
              }))}
            />
          </div>
          <CloseUp id={chosen.id} />
        </>
      )}
    </>
  );
}

function Shown({ set }: { set: Report }): ReactNode {
  const { spec } = set;
  return (
    <Page
      title={spec}
      lead={
        <>
          <LevelBadge set={set} /> {set.scheme}
          {set.superseded && " · of a superseded version of the specification"}
        </>
      }
      actions={
        <Link to="/design" search={{ spec }} className="button primary">
          Measure or vary it
        </Link>
      }
    >
      <Warnings warnings={set.warnings} />
      <div className="columns thirds">
        <Parameters set={set} />
        <Security report={set} />
        <Sizes report={set} />
      </div>
      <Loaded query={useRows({ spec })} what="the results">
        {({ rows }) => <Figures spec={spec} rows={rows} />}
      </Loaded>
    </Page>
  );
}

export function SetPage(): ReactNode {
  const [query] = useQueryState();
  return (
    <Loaded query={useQuery(checkQuery(one(query.spec) ?? ""))} what="the set">
      {(set) => <Shown set={set} />}
    </Loaded>
  );
}
