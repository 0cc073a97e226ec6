import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { logQuery, resultQuery, useToken } from "../api/queries";
import { CopyButton, Verbatim } from "../components/controls";
import { type Column, DataTable } from "../components/DataTable";
import { Card, Facts, Notice, Page, Tiles } from "../components/layout";
import { LevelBadge, StatusBadge, Warnings } from "../components/sets";
import { Loaded } from "../components/states";
import { formatMoment, formatTime, formatWhole, UNKNOWN } from "../text/units";
import { counterName } from "../text/words";
import { Memory } from "./Memory";
import { type NamedOperation, operationsOf } from "./operations";
import { Phases } from "./Phases";
import { Choice, Gate, Method, NoFigures, RunConditions } from "./Provenance";
import { Samples } from "./Samples";

type Detail = Schemas["ResultDetail"];

function Figures({ result }: { result: Detail }): ReactNode {
  const unit = counterName(result.counter);
  const { public_key, secret_key, signature, exchanged } = result.sizes;
  const statistic = result.target === "host" ? "median" : "mean";
  const size = signature ?? exchanged;
  const span = (low: number | null, high: number | null): string =>
    low === null ? UNKNOWN : `${formatWhole(low)} to ${formatWhole(high)}`;
  const numeric = (label: string, unit: string, cell: (each: NamedOperation) => string) => ({
    id: `${label} ${unit}`,
    label,
    unit,
    numeric: true,
    cell,
  });
  const columns: Column<NamedOperation>[] = [
    { id: "operation", label: "Operation", lead: true, cell: ({ label }) => label },
    numeric("Median", unit, ({ median }) => formatWhole(median)),
    numeric("95% interval", "of the median", ({ ci_low, ci_high }) => span(ci_low, ci_high)),
    numeric("Quartiles", unit, ({ q1, q3 }) => span(q1, q3)),
    numeric("Mean", unit, ({ mean }) => formatWhole(mean)),
    numeric("95% interval", "of the mean", (each) => span(each.mean_ci_low, each.mean_ci_high)),
    numeric("Deviation", "standard", ({ stddev }) => formatWhole(stddev)),
    numeric("Time", "median", (each) => formatTime(each.median_nanoseconds)),
    ...(operationsOf(result).some(({ instructions }) => instructions)
      ? [numeric("Instructions", "by Callgrind", (each) => formatWhole(each.instructions))]
      : []),
    numeric("Samples", "", (each) => formatWhole(each.sample_count)),
    numeric("Randomness", "bytes", (each) => formatWhole(each.random_bytes)),
  ];
  return (
    <Card
      title="Figures"
      lead={`In ${unit} on ${result.testbed_title}, which is ranked by the ${statistic}.`}
    >
      <Tiles
        tiles={[
          { label: "Public key", value: formatWhole(public_key), note: "bytes" },
          { label: "Secret key", value: formatWhole(secret_key), note: "bytes" },
          {
            label: signature ? "Signature" : "Exchanged",
            value: formatWhole(size?.mean),
            note:
              size && size.min < size.max
                ? `bytes on average; ${span(size.min, size.max)} ${size.exact ? "possible" : "seen"}`
                : "bytes",
          },
        ]}
      />
      <DataTable
        name="Operations"
        items={operationsOf(result)}
        columns={columns}
        itemKey={({ name }) => name}
      />
    </Card>
  );
}

function Log({ id }: { id: string }): ReactNode {
  return (
    <Card title="Log">
      <Loaded query={useQuery(logQuery(id))} what="the log">
        {(log) =>
          log ? (
            <Verbatim>{log}</Verbatim>
          ) : (
            <p className="muted">The build and the run printed nothing.</p>
          )
        }
      </Loaded>
    </Card>
  );
}

function Shown({ result }: { result: Detail }): ReactNode {
  const { spec, status } = result;
  const id = String(result.id);
  const admin = useToken()?.role === "admin";
  const disturbances = result.conditions?.disturbances ?? [];
  return (
    <Page
      title={`Result ${id}: ${spec}`}
      lead={
        <>
          <StatusBadge status={status} /> <LevelBadge set={result} /> {result.implementation} on{" "}
          {result.testbed_title}, {formatMoment(result.measured_at)}
        </>
      }
      actions={
        <>
          <Link to="/set" search={{ spec, result: id }} className="button">
            The set’s page
          </Link>
          {admin && !result.retraction && (
            <Link to="/lab/retractions" search={{ results: id }} className="button">
              Retract
            </Link>
          )}
        </>
      }
    >
      {status !== "ok" && <NoFigures result={result} />}
      {result.retraction && (
        <Notice tone="bad">
          <strong>Retracted</strong> on {formatMoment(result.retraction.created_at)}:{" "}
          {result.retraction.reason}
        </Notice>
      )}
      {disturbances.length > 0 && (
        <Notice tone="warn">
          <strong>This run’s timings did not settle</strong>: {disturbances.join("; ")}. They may be
          too high, so comparisons give the run no place.
        </Notice>
      )}
      {!result.in_series && (
        <Notice tone="info">This point stays out of its series’ history and of comparisons.</Notice>
      )}
      <Warnings warnings={result.warnings} />
      {status === "ok" && <Figures result={result} />}
      <Card title="Repeat it" actions={<CopyButton label="Copy" text={() => result.command} />}>
        <Verbatim>{result.command}</Verbatim>
      </Card>
      <div className="columns top">
        <div className="stack">
          <Method result={result} />
          <Choice result={result} />
          <Card title="Constant time">
            {result.constant_time ? (
              <Facts
                facts={[
                  ["Verdict", <StatusBadge status={result.constant_time.verdict} />],
                  ["Detail", result.constant_time.detail],
                ]}
              />
            ) : (
              <p className="muted">Not checked in this run.</p>
            )}
          </Card>
        </div>
        <div className="stack">
          <Gate result={result} />
          {result.conditions && (
            <RunConditions conditions={result.conditions} unit={counterName(result.counter)} />
          )}
        </div>
      </div>
      {status === "ok" && <Samples result={result} />}
      <div className="columns top">
        {status === "ok" && <Phases result={result} />}
        {(status === "ok" || status === "does-not-fit") && <Memory result={result} />}
      </div>
      <Log id={id} />
    </Page>
  );
}

export function ResultPage(): ReactNode {
  const { id } = useParams({ from: "/results/$id" });
  return (
    <Loaded query={useQuery(resultQuery(id))} what="the result">
      {(result) => <Shown result={result} />}
    </Loaded>
  );
}
