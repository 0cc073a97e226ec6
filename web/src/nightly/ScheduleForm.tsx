import { type ReactNode, useState } from "react";

import { answer, api, findingAt, type Schemas } from "../api/client";
import { useWrite } from "../api/queries";
import { TextField } from "../components/controls";
import { Card } from "../components/layout";
import { Refusal } from "../components/states";

export type Schedule = Schemas["Schedule"];

/** Settings that a form does not show go back as they came. */
export function replaceSchedule(schedule: Schedule, changes: Partial<Schemas["ScheduleRequest"]>) {
  const { name, url, ref, folder, cron, time_zone, paused, suite, threshold, bisect } = schedule;
  const body = {
    name,
    url,
    ref,
    folder,
    cron,
    time_zone,
    paused,
    suite,
    threshold,
    bisect,
    ...changes,
  };
  return answer(
    api.PUT("/api/v1/schedules/{schedule_id}", {
      params: { path: { schedule_id: schedule.id } },
      body,
    }),
  );
}

const FIELDS = {
  name: { label: "Name" },
  url: { label: "Repository", hint: "An https or ssh address, or a path under MPCBENCH_GIT_ROOT." },
  ref: { label: "Ref" },
  folder: { label: "Folder", hint: "By default the top, or else engines." },
  cron: { label: "When", hint: "As in cron. With none, it runs only when asked to." },
  time_zone: { label: "Time zone" },
  specs: { label: "Specs, one a line", rows: 3 },
  targets: { label: "Targets", hint: "Such as host, emu-stm32f407." },
  implementations: { label: "Implementations", hint: "By default the fastest." },
};
type Texts = Record<keyof typeof FIELDS, string>;

function textsOf(schedule?: Schedule): Texts {
  return {
    name: schedule?.name ?? "",
    url: schedule?.url ?? "",
    ref: schedule?.ref ?? "HEAD",
    folder: schedule?.folder ?? "",
    cron: schedule ? (schedule.cron ?? "") : "0 2 * * *",
    time_zone: schedule?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    specs: schedule?.suite.specs.join("\n") ?? "",
    targets: schedule?.suite.targets.join(", ") ?? "host",
    implementations: schedule?.suite.implementations.join(", ") ?? "",
  };
}

function save({ specs, targets, implementations, cron, ...rest }: Texts, schedule?: Schedule) {
  const items = (text: string, separator: RegExp) =>
    text.split(separator).flatMap((item) => item.trim() || []);
  const suite = {
    ...schedule?.suite,
    specs: items(specs, /\n/),
    targets: items(targets, /[\s,]/),
    implementations: items(implementations, /[\s,]/),
  };
  const body = { ...rest, url: rest.url.trim(), cron: cron.trim() || null, suite };
  return schedule
    ? replaceSchedule(schedule, body)
    : answer(api.POST("/api/v1/schedules", { body }));
}

export function ScheduleForm({
  schedule,
  onClose,
}: {
  schedule?: Schedule;
  onClose: () => void;
}): ReactNode {
  const [texts, setTexts] = useState(() => textsOf(schedule));
  const write = useWrite(() => save(texts, schedule));
  const names = (Object.keys(FIELDS) as (keyof Texts)[]).filter(
    (name) => !schedule || name !== "name",
  );
  return (
    <Card title={schedule ? `Edit ${schedule.name}` : "New schedule"}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          write.mutate(undefined, { onSuccess: onClose });
        }}
      >
        <div className="fields wide">
          {names.map((name) => (
            <TextField
              key={name}
              {...FIELDS[name]}
              value={texts[name]}
              error={findingAt(write.error, name)}
              onChange={(text) => setTexts({ ...texts, [name]: text })}
            />
          ))}
        </div>
        {!names.some((name) => findingAt(write.error, name)) && <Refusal error={write.error} />}
        <div className="row">
          <button className="primary" disabled={write.isPending}>
            Save
          </button>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </form>
    </Card>
  );
}
