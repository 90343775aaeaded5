// The job over time: its split as a whole, over a lane for each rank, on one axis.
import type { JSX } from "preact";
import { useCallback, useContext, useMemo } from "preact/hooks";
import type { RankSplit, RankTimeline } from "../api/rank_types";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { isLive } from "../snapshot/manifest";
import { type Address, go } from "../state/address";
import { Lens, useLensKeys } from "../state/lens";
import { spanOf } from "../state/query";
import { PROCESS_FILTERS, acrossRanks, chosenRank } from "../state/ranks";
import { askEvents } from "../state/trace";
import { Ruler, TakeRange } from "../timeline/Axis";
import { questionOf } from "../timeline/window";
import { count, duration, moment, sentence } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { Segments } from "../ui/Menu";
import { Prose } from "../ui/Message";
import { clamp } from "../ui/numbers";
import { Sliders } from "../ui/Sliders";
import { DarkContext } from "../ui/theme";
import { useViewport } from "../ui/viewport";
import { type Frame, drawSplit, threadsOf, timeAt } from "./draw";
import { EffortKeys } from "./efforts";
import { RankLanes, lanesWanted } from "./RankLanes";

const LABEL_WIDTH = 200;
const CHART_HEIGHT = 84;
const BAR_PIXELS = 4;
const SHORTEST_NS = 1e6;
const LANE_FILTERS = ["run", ...PROCESS_FILTERS, "thread"];

function Chart(props: { data: RankSplit; frame: Frame; lens: Lens; title: string }): JSX.Element {
  const { data, frame } = props;
  const isDark = useContext(DarkContext);
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      drawSplit(context, frame, CHART_HEIGHT, data);
    },
    [data, frame, isDark],
  );
  return (
    <>
      <p class="chart-label">
        <b class="cut">{props.title}</b>
        <span class="muted">0–{count(threadsOf(data), "thread")}</span>
      </p>
      <LensCanvas
        lens={props.lens}
        width={frame.width}
        height={CHART_HEIGHT}
        draw={draw}
        hitAt={({ x }) => {
          const bar = Math.floor((timeAt(frame, x) - data.start_ns) / data.bar_ns);
          const parts = data.bars[bar];
          return parts && { parts, startNs: data.start_ns + bar * data.bar_ns };
        }}
        describeHit={({ parts, startNs }) => (
          <>
            <b>{duration(data.bar_ns)}</b> from {moment(startNs, data.bar_ns)} s
            <EffortKeys parts={parts} describe={duration} />
          </>
        )}
        describeLength={duration}
      />
    </>
  );
}

/** Dims what lies outside the time range, which the other cards follow. */
function Range({ address, lens }: { address: Address; lens: Lens }): JSX.Element | null {
  const range = spanOf(address, "from", "to", lens.whole);
  if (!range) return null;
  const percent = (fraction: number): string => `${100 * clamp(fraction, 0, 1)}%`;
  return (
    <>
      <div style={{ left: 0, width: percent(lens.fractionOf(range.startNs)) }} />
      <div style={{ right: 0, width: percent(1 - lens.fractionOf(range.endNs)) }} />
    </>
  );
}

function Caveats({ overview, lanes }: { overview: Overview; lanes?: RankTimeline }): JSX.Element {
  const { clocks, ranks } = overview.cluster;
  const apart = lanes?.period_ns ? `, ${duration(lanes.period_ns)} apart` : "";
  return (
    <p class="caveats muted">
      Drawn from samples{apart}
      {isLive && ranks.length ? ": a shorter call may be missing. " : ". "}
      {isLive &&
        overview.info.events.run === undefined &&
        `Time off the CPU is blank${ranks.length ? ", or pale between samples of one call" : ""}. `}
      {clocks && <b>{clocks}</b>}
    </p>
  );
}

function Order({ order, subject }: { order: "id" | "compute"; subject: string }): JSX.Element {
  return (
    <Segments
      label="Order of the lanes"
      choices={[
        ["id", `By ${subject}`],
        ["compute", "By compute"],
      ]}
      value={order}
      onChange={(value) => {
        go({ "rank-order": value });
      }}
    />
  );
}

export function TimeCard(props: { address: Address; overview: Overview }): JSX.Element {
  const { address, overview } = props;
  const [chart, viewport] = [useViewport(), useViewport()];
  const wholeNs = Math.max(overview.end_ns, SHORTEST_NS);
  const lens = new Lens(address, wholeNs, isLive ? SHORTEST_NS : wholeNs);
  useLensKeys(lens);
  const width = Math.max(1, (viewport.width || chart.width) - LABEL_WIDTH);
  const frame = useMemo(
    () => ({ shown: { startNs: lens.start, endNs: lens.start + lens.length }, width }),
    [lens.start, lens.length, width],
  );
  const window = questionOf(frame.shown, width);
  const bars = { ...window, pixels: Math.ceil(window.pixels / BAR_PIXELS) };
  const split = useAnswer(
    "rank-split",
    chart.width ? askEvents(address, bars, LANE_FILTERS) : null,
  );
  const order = address.choice("rank-order", ["id", "compute"]);
  const question = { ...window, ...lanesWanted(viewport), order };
  const lanes = useAnswer(
    "rank-timeline",
    viewport.width ? askEvents(acrossRanks(address), question, LANE_FILTERS) : null,
  );
  const subject = overview.cluster.ranks.length ? "rank" : "host";
  const chosen = chosenRank(address);
  const title = chosen === undefined ? "Together" : `Rank ${chosen}`;
  const error = split.error ?? lanes.error;
  return (
    <section
      class="tile tile-over-time timeline"
      aria-label="Over time"
      style={{ "--label": `${LABEL_WIDTH}px` }}
      {...(lanes.isLoading ? lanes : split).status}
    >
      <header>
        <h2>Over time</h2>
        {split.data && <EffortKeys parts={split.data.total} />}
        <span class="gap muted">{split.data && "of the whole run"}</span>
        {isLive && <Order order={order} subject={subject} />}
      </header>
      {error && (
        <p class="caveats">
          <Prose text={`${sentence(error.message)} ${error.remedy ?? ""}`} />
        </p>
      )}
      <Ruler shown={frame.shown} width={width} lens={lens} />
      <div class="rank-plots">
        <div ref={chart.ref} class="rank-chart" style={{ height: `${CHART_HEIGHT}px` }}>
          {split.data && <Chart data={split.data} {...{ frame, lens, title }} />}
        </div>
        {isLive && <RankLanes answer={lanes} {...{ viewport, frame, lens, chosen }} />}
        <div class="outside" style={{ width: `${width}px` }}>
          <Range address={address} lens={lens} />
        </div>
      </div>
      {isLive && (
        <Sliders lens={lens}>
          <TakeRange shown={frame.shown} />
        </Sliders>
      )}
      <Caveats overview={overview} lanes={lanes.data} />
    </section>
  );
}
