import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { answer, api, type Schemas } from "../api/client";
import { Pager, Tick } from "../components/controls";
import { type Column, DataTable } from "../components/DataTable";
import { Badge, Card } from "../components/layout";
import { Moment } from "../components/Moment";
import { StatusBadge } from "../components/sets";
import { Loaded } from "../components/states";
import { usePage } from "../shell/usePage";
import { useQueryState } from "../shell/useQueryState";
import { formatChange } from "../text/units";
import { AlertLink, NIGHTLY_MILLISECONDS, ShortCommit } from "./parts";

type Alert = Schemas["Alert"];

export function AlertState({ alert }: { alert: Alert }): ReactNode {
  return (
    <>
      <StatusBadge status={alert.state} />{" "}
      {alert.muted_until && <Badge tone="neutral">muted</Badge>}{" "}
      {alert.confirming && <Badge tone="info">being confirmed</Badge>}
    </>
  );
}

const COLUMNS: Column<Alert>[] = [
  {
    id: "alert",
    label: "Alert",
    lead: true,
    cell: ({ id, title, schedule }) => (
      <>
        <AlertLink id={id}>{title}</AlertLink> <span className="under">{schedule}</span>
      </>
    ),
  },
  { id: "state", label: "State", cell: (alert) => <AlertState alert={alert} /> },
  {
    id: "change",
    label: "Largest change",
    numeric: true,
    cell: ({ change }) => formatChange(change),
  },
  {
    id: "cause",
    label: "Cause",
    cell: ({ cause, culprit }) =>
      culprit ? (
        <div className="prose">
          <ShortCommit commit={culprit.commit} /> {culprit.subject}
        </div>
      ) : (
        cause
      ),
  },
  { id: "raised", label: "Raised", cell: ({ created_at }) => <Moment at={created_at} /> },
];

export function Alerts(): ReactNode {
  const [search, change] = useQueryState();
  const page = usePage("page", 50);
  const every = search.show === "all";
  const state: Alert["state"][] = every ? [] : ["open", "acknowledged"];
  const query = { ...page.window, state };
  const alerts = useQuery({
    queryKey: ["alerts", query],
    queryFn: () => answer(api.GET("/api/v1/alerts", { params: { query } })),
    refetchInterval: NIGHTLY_MILLISECONDS,
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={alerts} what="the alerts">
      {({ items, total }) => (
        <Card
          title={every ? "Every alert" : "Alerts that need attention"}
          actions={
            <Tick
              checked={every}
              onChange={(on) => change({ show: on ? "all" : undefined, page: undefined })}
            >
              Show accepted and resolved ones
            </Tick>
          }
        >
          {total ? (
            <DataTable name="Alerts" items={items} columns={COLUMNS} itemKey={({ id }) => id} />
          ) : (
            <p className="muted">
              There are none. One is raised when a run of a schedule finds that a figure has
              changed.
            </p>
          )}
          <Pager {...page.pager} total={total} />
        </Card>
      )}
    </Loaded>
  );
}
