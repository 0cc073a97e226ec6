import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import { allPages, answer, api, findingAt, type Schemas } from "../api/client";
import { LIVE_MILLISECONDS, useWrite } from "../api/queries";
import { Confirm } from "../components/Confirm";
import { SelectField, TextField } from "../components/controls";
import { type Column, DataTable } from "../components/DataTable";
import { Card } from "../components/layout";
import { Moment } from "../components/Moment";
import { StatusBadge } from "../components/sets";
import { Empty, Loaded, Refusal } from "../components/states";

type Webhook = Schemas["Webhook"];

const TOPICS = [
  { value: "alerts", label: "alerts and failed runs" },
  { value: "runs", label: "every run" },
  { value: "alerts,runs", label: "both" },
];
const BLANK = { name: "", url: "", format: "json", topics: "alerts" };

function NewWebhook(): ReactNode {
  const [draft, setDraft] = useState(BLANK);
  const create = useWrite(async () => {
    const body = { ...draft, url: draft.url.trim(), topics: draft.topics.split(",") };
    await answer(api.POST("/api/v1/webhooks", { body: body as Schemas["WebhookRequest"] }));
    setDraft(BLANK);
  });
  const field = (name: keyof typeof BLANK) => ({
    value: draft[name],
    error: findingAt(create.error, name),
    onChange: (value: string) => setDraft({ ...draft, [name]: value }),
  });
  return (
    <Card title="New webhook">
      <div className="fields wide">
        <TextField label="Name" {...field("name")} />
        <TextField label="Address" {...field("url")} hint="Only its host is shown afterwards." />
        <SelectField label="Format" {...field("format")} choices={["json", "slack"]} />
        <SelectField label="Tell it of" {...field("topics")} choices={TOPICS} />
      </div>
      {!Object.keys(BLANK).some((name) => findingAt(create.error, name)) && (
        <Refusal error={create.error} />
      )}
      <div>
        <button
          className="primary"
          disabled={create.isPending || !draft.name.trim() || !draft.url.trim()}
          onClick={() => create.mutate(undefined)}
        >
          Add webhook
        </button>
      </div>
    </Card>
  );
}

function Actions({ webhook: { id, name } }: { webhook: Webhook }): ReactNode {
  const own = { params: { path: { webhook_id: id } } };
  const trial = useWrite(() => answer(api.POST("/api/v1/webhooks/{webhook_id}/test", own)));
  return (
    <div className="row">
      <button className="compact" onClick={() => trial.mutate(undefined)}>
        Send a trial
      </button>
      <Confirm
        verb="Remove"
        subject={name}
        consequence="Messages that it has not yet been sent are dropped."
        action={() => answer(api.DELETE("/api/v1/webhooks/{webhook_id}", own))}
      />
      <Refusal error={trial.error} />
    </div>
  );
}

const COLUMNS: Column<Webhook>[] = [
  { id: "name", label: "Name", lead: true, cell: ({ name }) => name },
  { id: "url", label: "Host", cell: ({ url }) => url },
  { id: "format", label: "Format", cell: ({ format }) => format },
  { id: "topics", label: "Told of", cell: ({ topics }) => topics.join(", ") },
  {
    id: "delivery",
    label: "Last message",
    cell: ({ last_delivery: last }) =>
      last ? (
        <>
          <StatusBadge status={last.state} /> {last.event}, <Moment at={last.created_at} />
          <span className="under">{last.problem}</span>
        </>
      ) : (
        "none yet"
      ),
  },
  { id: "actions", label: "Actions", cell: (webhook) => <Actions webhook={webhook} /> },
];

export function Webhooks(): ReactNode {
  const webhooks = useQuery({
    queryKey: ["webhooks"],
    queryFn: () => allPages((query) => api.GET("/api/v1/webhooks", { params: { query } })),
    refetchInterval: ({ state }) =>
      state.data?.some((each) => each.last_delivery?.state === "waiting") === true &&
      LIVE_MILLISECONDS,
  });
  return (
    <Loaded query={webhooks} what="the webhooks">
      {(items) => (
        <>
          <NewWebhook />
          {items.length ? (
            <Card title="Webhooks">
              <DataTable name="Webhooks" items={items} columns={COLUMNS} itemKey={({ id }) => id} />
            </Card>
          ) : (
            <Empty title="No webhook yet">
              Add one above to have alerts posted to a chat room or to a program of your own.
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}
