import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { allPages, answer, api, type Schemas } from "../api/client";
import { Pager, SelectField } from "../components/controls";
import { type Column, DataTable } from "../components/DataTable";
import { Card } from "../components/layout";
import { StatusBadge } from "../components/sets";
import { Empty, Loaded } from "../components/states";
import { usePage } from "../shell/usePage";
import { useQueryState } from "../shell/useQueryState";
import { one } from "../text/query";
import { formatChange, formatCount, formatDay, formatMoment, UNKNOWN } from "../text/units";
import { counterName } from "../text/words";
import {
  AlertLink,
  describeTally,
  NIGHTLY_MILLISECONDS,
  resultLink,
  ShortCommit,
  SubjectTable,
} from "./parts";

type Run = Schemas["Run"];

function GridCell({ cell }: { cell: Schemas["Cell"] | null | undefined }): ReactNode {
  if (!cell) return UNKNOWN;
  const { outcome, change, cost, counter, alert_id, result_id, detail } = cell;
  const badge = <StatusBadge status={outcome} />;
  return (
    <span title={detail ?? undefined}>
      {alert_id === null ? (
        badge
      ) : (
        <AlertLink id={alert_id}>
          {badge} {change !== null && formatChange(change)}
        </AlertLink>
      )}
      {cost !== null && (
        <span className="under">
          {resultLink(result_id, formatCount(cost))} {counterName(counter)}
        </span>
      )}
      {/* Of a measured night, it says why the figure may not compare with the one before. */}
      {cost !== null && detail && <span className="under wrapped">{detail}</span>}
    </span>
  );
}

function Grid({ scheduleId }: { scheduleId: number }): ReactNode {
  const grid = useQuery({
    queryKey: ["grid", scheduleId],
    queryFn: () =>
      answer(
        api.GET("/api/v1/schedules/{schedule_id}/grid", {
          params: { path: { schedule_id: scheduleId } },
        }),
      ),
    refetchInterval: NIGHTLY_MILLISECONDS,
  });
  return (
    <Loaded query={grid} what="the grid">
      {({ runs, rows }) => (
        <SubjectTable
          name="Grid"
          unfolded
          items={rows}
          columns={runs
            .map((run, index): Column<Schemas["GridRow"]> => ({
              id: String(run.id),
              label: formatDay(run.due_at),
              unit: run.commit?.slice(0, 7) ?? run.state,
              explanation: `Run ${run.id}: ${run.commit_subject ?? run.problem ?? run.state}`,
              numeric: true,
              cell: ({ cells }) => <GridCell cell={cells[index]} />,
            }))
            .reverse()}
        />
      )}
    </Loaded>
  );
}

const COLUMNS: Column<Run>[] = [
  {
    id: "run",
    label: "Run",
    lead: true,
    cell: ({ id, schedule, due_at }) => (
      <>
        <Link to="/nightly/runs/$id" params={{ id: String(id) }}>
          Run {id} of {schedule}
        </Link>
        <span className="under">{formatMoment(due_at)}</span>
      </>
    ),
  },
  { id: "state", label: "State", cell: ({ state }) => <StatusBadge status={state} /> },
  { id: "tally", label: "Outcome", cell: ({ tally, problem }) => problem ?? describeTally(tally) },
  {
    id: "commit",
    label: "Commit",
    cell: (run) => (
      <div className="prose">
        <ShortCommit commit={run.commit} /> {run.commit_subject}
      </div>
    ),
  },
];

export function Runs(): ReactNode {
  const [query, change] = useQueryState();
  const page = usePage("page", 50);
  const runs = useQuery({
    queryKey: ["runs", page.window],
    queryFn: () => answer(api.GET("/api/v1/runs", { params: { query: page.window } })),
    refetchInterval: NIGHTLY_MILLISECONDS,
    placeholderData: keepPreviousData,
  });
  // Listing schedules needs a token, but their runs are open to every reader.
  const latest = useQuery({
    queryKey: ["runs", "latest"],
    queryFn: () =>
      allPages((query) =>
        api.GET("/api/v1/runs", { params: { query: { ...query, latest: true } } }),
      ),
  });
  return (
    <Loaded query={runs} what="the runs">
      {({ items, total }) => {
        const schedules = new Map(
          [...(latest.data ?? []), ...items].map((run) => [String(run.schedule_id), run.schedule]),
        );
        const chosen = one(query.schedule) ?? [...schedules.keys()][0];
        return chosen === undefined ? (
          <Empty
            title="No run yet"
            action={
              <Link to="/nightly/schedules" className="button primary">
                Set up a schedule
              </Link>
            }
          >
            A schedule measures a suite on a git repository every night, and raises an alert when a
            figure changes.
          </Empty>
        ) : (
          <>
            <Card
              title="Suite by night"
              lead="The newest first, each with its median cost of signing. A percentage is the worst change in any operation’s speed, or else in size or memory, or what is left of an earlier one."
            >
              <div className="fields wide">
                <SelectField
                  label="Schedule"
                  value={chosen}
                  onChange={(schedule) => change({ schedule, grid: undefined })}
                  choices={[...schedules].map(([value, label]) => ({ value, label }))}
                />
              </div>
              <Grid scheduleId={Number(chosen)} />
            </Card>
            <Card title="Runs">
              <DataTable name="Runs" items={items} columns={COLUMNS} itemKey={({ id }) => id} />
              <Pager {...page.pager} total={total} />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}
