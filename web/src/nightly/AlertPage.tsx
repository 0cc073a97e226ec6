import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";

import { answer, api, type Schemas } from "../api/client";
import { useToken, useWrite } from "../api/queries";
import { TextField } from "../components/controls";
import { Card, Facts, Page } from "../components/layout";
import { Moment } from "../components/Moment";
import { Loaded, Refusal, SignInLink } from "../components/states";
import { History } from "../sets/History";
import { formatMoment } from "../text/units";
import { AlertState } from "./Alerts";
import { Bisection } from "./Bisection";
import {
  type Finding,
  FINDING_COLUMNS,
  NIGHTLY_MILLISECONDS,
  ShortCommit,
  SubjectTable,
} from "./parts";

type Alert = Omit<Schemas["AlertDetail"], "findings"> & { findings: Finding[] };

const MOVES = [
  ["acknowledged", "Acknowledge"],
  ["accepted", "Accept as the new baseline"],
  ["resolved", "Resolve"],
  ["open", "Reopen"],
] as const;
const MUTE_DAYS = 7;

const ofAlert = (alert_id: number) => ({ params: { path: { alert_id } } });

function Triage({ alert }: { alert: Alert }): ReactNode {
  const { id, revision, state, muted_until, bisection, cause } = alert;
  const [note, setNote] = useState("");
  const triage = useWrite((body: Schemas["Triage"]) =>
    answer(
      api.POST("/api/v1/alerts/{alert_id}/triage", { ...ofAlert(id), body: { ...body, revision } }),
    ),
  );
  const bisect = useWrite(() => answer(api.POST("/api/v1/alerts/{alert_id}/bisect", ofAlert(id))));
  const button = (label: string, body: Schemas["Triage"]): ReactNode => (
    <button
      key={label}
      disabled={triage.isPending || body.state === state}
      onClick={() =>
        triage.mutate({ ...body, note: note.trim() || undefined }, { onSuccess: () => setNote("") })
      }
    >
      {label}
    </button>
  );
  const unbisected = !bisection || ["failed", "not-reproduced"].includes(bisection.state);
  return (
    <>
      <TextField label="Note" value={note} onChange={setNote} placeholder="optional" />
      <div className="row">
        {/* All keep their places, or a double click on one would land on its neighbour. */}
        {MOVES.map(([next, label]) => button(label, { state: next }))}
        {muted_until
          ? button("Unmute", { mute_days: 0 })
          : button(`Mute for ${MUTE_DAYS} days`, { mute_days: MUTE_DAYS })}
        {note.trim() && button("Add only the note", {})}
        {cause === "code" && unbisected && (
          <button disabled={bisect.isPending} onClick={() => bisect.mutate(undefined)}>
            Bisect
          </button>
        )}
      </div>
      <Refusal error={triage.error ?? bisect.error} />
    </>
  );
}

function Shown({ alert }: { alert: Alert }): ReactNode {
  const token = useToken();
  const { good_commit, bad_commit, findings, events } = alert;
  const worst = findings.find(({ series_id }) => series_id !== null);
  return (
    <Page
      title={alert.title}
      lead={
        <>
          <AlertState alert={alert} /> Alert {alert.id}, raised by{" "}
          <Link to="/nightly/runs/$id" params={{ id: String(alert.run_id) }}>
            run {alert.run_id} of {alert.schedule}
          </Link>
        </>
      }
    >
      <div className="columns top">
        <Card title="Triage">
          <Facts
            facts={[
              ["Cause", alert.cause_detail || alert.cause],
              ["Before", good_commit && <ShortCommit commit={good_commit} />],
              ["After", bad_commit && <ShortCommit commit={bad_commit} />],
              ["Muted until", alert.muted_until && formatMoment(alert.muted_until)],
            ]}
          />
          {token?.role === "admin" ? (
            <Triage alert={alert} />
          ) : (
            <div className="row">
              {!token && <SignInLink />}{" "}
              <span className="muted">Triage needs an admin’s token.</span>
            </div>
          )}
          <ul className="small">
            {events.map(({ text, admin, created_at }, index) => (
              <li key={index}>
                {text}{" "}
                <span className="muted">
                  ({admin ?? "the service"}, <Moment at={created_at} />)
                </span>
              </li>
            ))}
          </ul>
        </Card>
        {alert.bisection && <Bisection bisection={alert.bisection} />}
      </div>
      <Card title="What changed">
        <SubjectTable name="Findings" items={findings} columns={FINDING_COLUMNS} />
      </Card>
      {worst?.series_id && <History seriesId={worst.series_id} figure={worst.figure} />}
    </Page>
  );
}

export function AlertPage(): ReactNode {
  const id = Number(useParams({ from: "/nightly/alerts/$id" }).id);
  const query = useQuery({
    queryKey: ["alert", id],
    queryFn: () => answer(api.GET("/api/v1/alerts/{alert_id}", ofAlert(id))),
    refetchInterval: ({ state }) => state.data !== undefined && NIGHTLY_MILLISECONDS,
  });
  return (
    <Loaded query={query} what="the alert">
      {(alert) => <Shown alert={alert} />}
    </Loaded>
  );
}
