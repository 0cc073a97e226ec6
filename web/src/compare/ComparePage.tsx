import { Link } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useEffect, useMemo } from "react";

import { describeMissing, pinnedRows, type Rows, useRows } from "../api/rows";
import { Notice, Page } from "../components/layout";
import { Empty, Loaded } from "../components/states";
import { hasFigure } from "../figures/columns";
import { readMemory } from "../text/memory";
import { counted, formatWhole } from "../text/units";
import { Exporting } from "./Exporting";
import { Filters, NO_FILTERS } from "./Filters";
import { JobsUnderWay } from "./JobsUnderWay";
import { Leaders } from "./Leaders";
import { Naming } from "./Naming";
import { schemesByColour } from "./plot";
import { RankingPlot } from "./RankingPlot";
import { RankingTable } from "./RankingTable";
import { Settings } from "./Settings";
import { Sharing } from "./Sharing";
import { SetChooser, SideBySide } from "./SideBySide";
import { select, type Standings } from "./standings";
import { useView, type ViewProps } from "./useView";
import { hiddenForUnknownLevel, withUnknownLevel } from "./view";

const Handshakes = lazy(async () => ({ default: (await import("../tls/Handshakes")).Handshakes }));

const SUBMIT = (
  <Link to="/design" className="button primary">
    Submit a set
  </Link>
);

interface CautionsProps extends ViewProps {
  shown: Standings[];
  lostBaselines: string[];
  unknownLevel: number;
}

function Cautions({ shown, lostBaselines, unknownLevel, view, change }: CautionsProps): ReactNode {
  const below = shown.flatMap(({ rows }) =>
    rows.filter(({ placing }) => placing === "on-request"),
  ).length;
  const mostRam = readMemory(view.ram);
  return (
    <>
      {mostRam !== undefined ? (
        <Notice tone="info">
          Only rows that need at most {formatWhole(mostRam)} bytes of RAM in all: stack, heap,
          static data and buffers. Rows whose source gives no total are left out.
        </Notice>
      ) : (
        view.ram.trim() !== "" && (
          <Notice tone="warn">
            <strong>No limit on RAM is applied</strong>, since “{view.ram}” is no clear amount.
            Write it as 32768 or 32 KB.
          </Notice>
        )
      )}
      {unknownLevel > 0 && (
        <Notice tone="info">
          The filter by level leaves out {counted(unknownLevel, "row")} whose level is not known.{" "}
          <button className="compact" onClick={() => change(withUnknownLevel(view))}>
            Include unknown levels
          </button>
        </Notice>
      )}
      {view.pinned.length > 0 && (
        <Notice tone="info">
          Pinned to {counted(pinnedRows(view.pinned), "fixed row")}: later measurements will not
          change this page.{" "}
          <button className="compact" onClick={() => change({ pinned: [] })}>
            Show the latest
          </button>
        </Notice>
      )}
      {lostBaselines.length > 0 && (
        <Notice tone="warn">
          <strong>A baseline of this link has been retracted or removed</strong>, so there are no
          ratios to it. Choose another in its table.{" "}
          <button
            className="compact"
            onClick={() =>
              change({ baselines: view.baselines.filter((id) => !lostBaselines.includes(id)) })
            }
          >
            Forget it
          </button>
        </Notice>
      )}
      {shown.some(({ origin }) => origin === "mixed") && (
        <Notice tone="warn">
          <strong>Different testbeds or counters are ranked together, as you asked.</strong> Places,
          ratios and the front then reflect the machines as much as the schemes.{" "}
          <button className="compact" onClick={() => change({ rankTogether: false })}>
            Rank apart
          </button>
        </Notice>
      )}
      {view.rankBelowLevel && below > 0 && (
        <Notice tone="warn">
          <strong>Sets below their security level are ranked, as you asked</strong> (
          {counted(below, "row")}). They owe some of their speed and size to being weaker.
        </Notice>
      )}
    </>
  );
}

function Comparison({ answer, ...viewing }: { answer: Rows } & ViewProps): ReactNode {
  const { view, change } = viewing;
  const { rankings, columns: figures } = answer;
  const rows = useMemo(() => rankings.flatMap((ranking) => ranking.rows), [rankings]);
  const offered = useMemo(() => figures.filter(({ key }) => hasFigure(rows, key)), [figures, rows]);
  const missing = describeMissing(answer, view.pinned);
  const schemes = useMemo(() => schemesByColour(rows), [rows]);
  const { shown, withheld, lostBaselines } = useMemo(() => select(answer, view), [answer, view]);
  const plotted = shown.filter(({ points }) => points.length);
  const columns = [...new Set(shown.flatMap((each) => each.figures.map(({ key }) => key)))];
  const ofTls = [view.x.column, view.y.column, ...columns].some((key) => key.startsWith("tls-"));
  return (
    <>
      <div className="card stack">
        <div className="row toolbar">
          <Filters rows={rows} rankings={rankings} {...viewing} />
          <SetChooser rows={rows} {...viewing} />
          {shown.length > 0 && (
            <>
              <Sharing shown={shown} rows={rows} {...viewing} />
              <Naming shown={shown} {...viewing} />
              <Exporting shown={shown} view={view} figures={figures} />
            </>
          )}
        </div>
        <Settings figures={figures} offered={offered} shown={columns} {...viewing} />
      </div>
      {missing && <Notice tone="warn">{missing}</Notice>}
      <Cautions
        shown={shown}
        lostBaselines={lostBaselines}
        unknownLevel={hiddenForUnknownLevel(rows, view)}
        {...viewing}
      />
      {!view.pinned.length && rankings[0]?.origin !== "measured" && (
        <Notice tone="info">
          Nothing has been measured here yet, so these are other people’s figures.{" "}
          <Link to="/design">Submit a set</Link> or <Link to="/lab/queue">watch the queue</Link>.
        </Notice>
      )}
      <SideBySide answer={answer} {...viewing} />
      <Leaders
        matching={[...shown.flatMap((each) => each.rankings), ...withheld]}
        rows={rows}
        figures={figures}
        {...viewing}
      />
      {shown.length === 0 ? (
        <Empty
          title="No row matches"
          action={<button onClick={() => change(NO_FILTERS)}>Clear the filters</button>}
        >
          Loosen a filter, or <Link to="/design">submit the set</Link> that you are looking for.
        </Empty>
      ) : plotted.length ? (
        <div className="columns plots">
          {plotted.map((standings) => (
            <RankingPlot key={standings.key} standings={standings} schemes={schemes} rows={rows} />
          ))}
        </div>
      ) : (
        <Notice tone="neutral">No row has both figures of the plot. Choose other axes.</Notice>
      )}
      {ofTls && !view.pinned.length && (
        <Suspense>
          <Handshakes
            filter={{}}
            only={new Set(shown.flatMap((each) => each.rows.map(({ spec }) => spec)))}
            empty={
              <Notice tone="info">
                The TLS figures are a formula’s. <Link to="/tls">Time real handshakes</Link>.
              </Notice>
            }
          />
        </Suspense>
      )}
      {shown.map((standings, position) => (
        <RankingTable key={standings.key} standings={standings} position={position} {...viewing} />
      ))}
      {withheld.length > 0 && (
        <div className="card row spread">
          <span>
            Also matching: {counted(withheld.flatMap((each) => each.rows).length, "row")} in{" "}
            {counted(withheld.length, "more ranking")} (
            {[...new Set(withheld.map(({ origin }) => origin))].join(", ")}).
          </span>
          <button onClick={() => change({ allRankings: true })}>Show every ranking</button>
        </div>
      )}
      <p className="muted small">
        Less is better throughout. The percentages under a figure are its 95% confidence interval,
        which takes two samples for a mean and six for a median (with fewer, “n” is their number). A
        ratio is coloured only where the figures show a difference: “noise” marks one whose
        intervals overlap, and “?” one that lacks an interval or rests on a doubtful figure. Sets
        below their level get no place and stay off the Pareto fronts, one for each level, unless
        you ask. Figures in italics were not measured here.
      </p>
    </>
  );
}

export function ComparePage(): ReactNode {
  const viewing = useView();
  // The chart library loads while the server gathers the rows. A chart reports it if that fails.
  useEffect(() => void import("../charts/library").catch(() => undefined), []);
  const query = useRows({ id: viewing.view.pinned });
  return (
    <Page
      title="Compare"
      lead="Size against speed. Each figure is ranked only against those taken the same way."
      actions={!viewing.view.pinned.length && <JobsUnderWay />}
    >
      <Loaded query={query} what="the comparison">
        {(data) =>
          data.total || viewing.view.pinned.length ? (
            <Comparison answer={data} {...viewing} />
          ) : (
            <Empty title="Nothing has been measured yet" action={SUBMIT}>
              Results appear here as soon as an agent reports them. If jobs are waiting, the{" "}
              <Link to="/lab/queue">queue</Link> shows how far they have got.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
