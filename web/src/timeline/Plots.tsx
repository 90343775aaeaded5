// The program's counters over the timeline's window.
import type { JSX } from "preact";
import { useCallback, useContext } from "preact/hooks";
import { useAnswer } from "../api/use_answer";
import type { PlotCell } from "../api/zone_types";
import type { Address } from "../state/address";
import type { Lens } from "../state/lens";
import type { Span } from "../state/query";
import { PROCESS_FILTERS, andWhereabouts, taskKey } from "../state/ranks";
import { askEvents } from "../state/trace";
import { count, duration, figure, moment } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { DarkContext } from "../ui/theme";
import { rowsIn, useViewport } from "../ui/viewport";
import { PLOT_HEIGHT, type PlotScene, cellAt, drawPlot, scaleOf } from "./draw_plot";
import { questionOf } from "./window";

const ROW_HEIGHT = PLOT_HEIGHT + 1;
const MOST_ROWS = 16;

function describe(name: string, [timeNs, values, last, least, most]: PlotCell): JSX.Element {
  return (
    <>
      <b class="name">
        {name}: {least === most ? figure(last) : `${figure(least)} to ${figure(most)}`}
      </b>
      <p class="muted">
        {values > 1 ? `${count(values)} values, the last ${figure(last)}` : "set"} at{" "}
        {moment(timeNs)} s
      </p>
    </>
  );
}

function PlotRow(
  props: PlotScene & { lens: Lens; index: number; namesProcess: boolean },
): JSX.Element {
  const { plot, shown, width } = props;
  const isDark = useContext(DarkContext);
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      drawPlot(context, props, isDark);
    },
    [plot, shown.startNs, shown.endNs, width, isDark],
  );
  return (
    <div class="plot-row" style={{ top: `${props.index * ROW_HEIGHT}px` }}>
      <div
        class="lane-label"
        title={`${plot.name} in ${plot.process} (${plot.pid})${andWhereabouts(plot)}`}
      >
        <b class="cut">{plot.name}</b>
        <span class="muted cut">
          scale {scaleOf(plot).map(figure).join(" to ")}
          {props.namesProcess && ` in ${plot.pid}${andWhereabouts(plot)}`}
        </span>
      </div>
      <LensCanvas<PlotCell>
        lens={props.lens}
        width={width}
        height={PLOT_HEIGHT}
        draw={draw}
        hitAt={(at) => cellAt(props, at.x)}
        describeHit={(cell) => describe(plot.name, cell)}
        describeLength={duration}
      />
    </div>
  );
}

export function Plots(props: {
  address: Address;
  pauses: readonly Span[];
  shown: Span;
  width: number;
  lens: Lens;
}): JSX.Element {
  const { address, ...row } = props;
  const viewport = useViewport();
  const [first] = rowsIn(viewport, ROW_HEIGHT, 1);
  const { data, status } = useAnswer(
    "plots",
    askEvents(address, { ...questionOf(row.shown, row.width), first, count: MOST_ROWS }, [
      "run",
      ...PROCESS_FILTERS,
    ]),
  );
  const namesProcess = new Set(data?.plots.map((plot) => taskKey(plot.pid, plot))).size > 1;
  return (
    <section class="plots" ref={viewport.ref} aria-label="Counters" {...status}>
      <div style={{ height: `${(data?.count ?? 0) * ROW_HEIGHT}px` }}>
        {data?.plots.map((plot, offset) => {
          const index = data.first + offset;
          return <PlotRow key={index} {...{ ...row, plot, index, namesProcess }} />;
        })}
      </div>
    </section>
  );
}
