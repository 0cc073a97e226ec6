import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";

import { answer, api } from "../api/client";
import { Chart } from "../charts/Chart";
import { SavePicture } from "../charts/SavePicture";
import { WIDTHS } from "../charts/scatter";
import { PALETTES } from "../charts/style";
import { type Column, DataTable } from "../components/DataTable";
import { Badge, Card, Notice } from "../components/layout";
import { StatusBadge } from "../components/sets";
import { Loaded } from "../components/states";
import { useTheme } from "../shell/theme";
import { usePhone } from "../shell/usePhone";
import { formatCount, formatWhole } from "../text/units";
import { type Entry, formatMilliseconds, plotCaption, plotOption, type Table } from "./plot";

type Read = (entry: Entry) => number | null | undefined;

const SCHEME: Column<Entry> = {
  id: "scheme",
  label: "Scheme",
  lead: true,
  sortBy: ({ label }) => label,
  cell: ({ label, flags, implementation }) => (
    <>
      <span>{label}</span>{" "}
      {flags.map((flag) => (
        <Badge key={flag} tone="warn">
          {flag}
        </Badge>
      ))}
      <span className="under">{implementation ?? "baseline, OpenSSL’s own"}</span>
    </>
  ),
};

function figure(
  label: string,
  read: Read,
  format: (value: number | null | undefined) => string,
  more: { unit?: string; explanation?: string; under?: (entry: Entry) => ReactNode } = {},
): Column<Entry> {
  return {
    id: label,
    label,
    numeric: true,
    ...more,
    sortBy: (entry) => read(entry) ?? undefined,
    cell: (entry) => (
      <>
        {format(read(entry))}
        <span className="under">{more.under?.(entry)}</span>
      </>
    ),
  };
}

const unsettled = ({ cpu_disturbed }: Entry) => cpu_disturbed && "did not settle";
const COSTS = [
  SCHEME,
  figure("Server sends", (entry) => entry.server_bytes, formatWhole, { unit: "bytes" }),
  figure("Client sends", (entry) => entry.client_bytes, formatWhole, { unit: "bytes" }),
  figure("Intermediate", (entry) => entry.certificate_bytes?.intermediate, formatWhole, {
    unit: "bytes",
  }),
  figure("Leaf", (entry) => entry.certificate_bytes?.leaf, formatWhole, { unit: "bytes" }),
  figure("Server CPU", (entry) => entry.server_cpu_ms, formatMilliseconds, { under: unsettled }),
  figure("Client CPU", (entry) => entry.client_cpu_ms, formatMilliseconds, { under: unsettled }),
  figure("Handshakes", (entry) => entry.handshakes_per_second, formatCount, {
    unit: "a second",
    explanation: "On one core of the server.",
    under: unsettled,
  }),
];

function median(
  label: string,
  key: "round_trips" | "handshake_ms" | "first_byte_ms" | "last_byte_ms",
  explanation: string,
): Column<Entry> {
  const format = key === "round_trips" ? formatWhole : formatMilliseconds;
  const under = ({ spread, disturbed }: Entry): ReactNode => {
    const [least, most] = [format(spread[key]?.min), format(spread[key]?.max)];
    if (disturbed && key !== "round_trips") return "disturbed";
    return least !== most && `${least} to ${most}`;
  };
  return figure(label, (entry) => entry[key], format, { explanation, under });
}

const TIMES = [
  SCHEME,
  figure("RTT", (entry) => entry.rtt_ms, String, { unit: "ms" }),
  figure("Page", (entry) => entry.page_bytes, formatWhole, { unit: "bytes" }),
  median("Round trips", "round_trips", "Of TLS, without TCP’s own."),
  median("Handshake", "handshake_ms", "From TCP’s being connected."),
  median("First byte", "first_byte_ms", "From the SYN."),
  median("Last byte", "last_byte_ms", "From the SYN."),
];
const FAILURES: Column<Entry>[] = [
  SCHEME,
  { id: "status", label: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
  { id: "detail", label: "Why", cell: ({ detail }) => detail },
];

function Plot({ table }: { table: Table }): ReactNode {
  const palette = PALETTES[useTheme()];
  const width = usePhone() ? WIDTHS.phone : WIDTHS.desktop;
  const option = useMemo(() => plotOption(table, palette, width), [table, palette, width]);
  return (
    <>
      <Chart option={option} description="Handshake time against round-trip time" />
      <p className="muted small">{plotCaption(table).join(" ")}</p>
    </>
  );
}

function Figures({ table }: { table: Table }): ReactNode {
  const { entries } = table;
  const noted = new Map<string, Set<string>>();
  for (const { label, notes } of entries) {
    for (const note of notes) noted.set(note, (noted.get(note) ?? new Set()).add(label));
  }
  return (
    <>
      <DataTable
        name="Bytes and CPU time"
        items={[...new Map(entries.map((entry) => [entry.label, entry])).values()]}
        columns={COSTS}
        itemKey={({ label }) => label}
      />
      <DataTable
        name="Times over the network"
        items={entries}
        columns={TIMES}
        itemKey={({ label, rtt_ms, page_bytes }) => [label, rtt_ms, page_bytes].join()}
      />
      {[...noted].map(([note, labels]) => (
        <p key={note} className="muted small">
          {[...labels].join("; ")}: {note}
        </p>
      ))}
    </>
  );
}

function TableCard({ table, plotOnly }: { table: Table; plotOnly: boolean }): ReactNode {
  const { network, ranking, entries } = table;
  if (network === null) {
    return plotOnly ? null : (
      <Card title={ranking}>
        <DataTable name={ranking} items={entries} columns={FAILURES} itemKey={(e) => e.label} />
      </Card>
    );
  }
  const title = network === "tcp" ? "Handshakes over TCP" : "Handshakes over a modelled network";
  return (
    <Card
      title={title}
      name={`${title}: ${ranking}`}
      lead={ranking}
      actions={
        <SavePicture
          name="handshakes"
          what="the handshakes"
          draw={(palette) => ({
            option: plotOption(table, palette, WIDTHS.desktop),
            caption: [ranking, ...plotCaption(table)],
          })}
        />
      }
    >
      <Plot table={table} />
      {!plotOnly && <Figures table={table} />}
    </Card>
  );
}

function narrowed(tables: Table[], specs: ReadonlySet<string>): Table[] {
  const isShown = ({ baseline, spec }: Entry): boolean => baseline || specs.has(spec);
  return tables
    .map((table) => ({ ...table, entries: table.entries.filter(isShown) }))
    .filter(({ entries }) => entries.some(({ baseline }) => !baseline));
}

interface Props {
  filter: { spec?: string[]; job_id?: number[] };
  /** It is read again when this changes. */
  revision?: string;
  /** For the comparison: plots alone, of these sets and the baselines. */
  only?: ReadonlySet<string>;
  empty?: ReactNode;
}

export function Handshakes({ filter, revision, only, empty }: Props): ReactNode {
  const found = useQuery({
    queryKey: ["handshakes", filter, revision],
    queryFn: () => answer(api.GET("/api/v1/handshakes", { params: { query: filter } })),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={found} what="the handshakes">
      {({ tables, truncated }) => (
        <>
          {truncated && <Notice tone="info">Only the latest handshakes are shown.</Notice>}
          {(only ? narrowed(tables, only) : tables).map((table) => (
            <TableCard key={table.ranking} table={table} plotOnly={only !== undefined} />
          ))}
          {!tables.length && empty}
        </>
      )}
    </Loaded>
  );
}
