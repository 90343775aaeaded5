// Columns of the spreadsheet over a window of time: its page's charts, and the timeline's tracks.
import type { JSX } from "preact";
import { useCallback, useContext, useMemo } from "preact/hooks";
import type { Sheet, SheetColumn } from "../api/counter_types";
import { useAnswer } from "../api/use_answer";
import type { Address } from "../state/address";
import type { Lens } from "../state/lens";
import type { Span } from "../state/query";
import { questionOf } from "../timeline/window";
import { duration, moment } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { DarkContext } from "../ui/theme";
import { askSheet, chartsOf } from "./address";
import { describeColumn, explainCell, formatCell, formatNumber, markOf } from "./cells";
import { type Step, drawChart, scaleOf, stepAt, stepsOf } from "./draw_chart";

const PIXELS_A_STEP = 2;

interface Frame {
  shown: Span;
  width: number;
  height: number;
  lens: Lens;
}

const perOf = (column: SheetColumn): string => (column.formula ? "" : "/s");

function describe(column: SheetColumn, step: Step): JSX.Element {
  const note = explainCell(step.value, step.marks);
  return (
    <>
      <b class="name">
        {column.name}: {formatCell(column, step.value, step.marks)}
        {step.value !== null && perOf(column)}
      </b>
      <p class="muted">
        over {duration(step.endNs - step.startNs)} from {moment(step.startNs, 1e6)} s
      </p>
      {note && <p class="muted">{note}</p>}
    </>
  );
}

function Chart(props: Frame & { sheet: Sheet; column: SheetColumn }): JSX.Element {
  const { sheet, column, shown, width, height } = props;
  const isDark = useContext(DarkContext);
  const steps = useMemo(
    () => stepsOf(sheet.rows, column, sheet.columns.indexOf(column)),
    [sheet, column],
  );
  const scene = { column, steps, shown, width, height };
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      drawChart(context, scene, isDark);
    },
    [steps, shown.startNs, shown.endNs, width, height, isDark],
  );
  const [low, high] = scaleOf(scene);
  const from = low < 0 ? formatNumber(column, low) : "0";
  return (
    <div class="plot-row" style={{ height: `${height + 1}px` }}>
      <div class="lane-label" title={describeColumn(column)}>
        <b class="cut">{column.name}</b>
        <span class="muted cut">
          {steps.some((step) => step.value !== null)
            ? `${from} to ${markOf(column.marks)}${formatNumber(column, high)}${perOf(column)}`
            : "no values"}
        </span>
      </div>
      <LensCanvas<Step>
        lens={props.lens}
        width={width}
        height={height}
        draw={draw}
        hitAt={(at) => stepAt(scene, at.x)}
        describeHit={(step) => describe(column, step)}
        describeLength={duration}
      />
    </div>
  );
}

export function Charts(props: Frame & { address: Address; filters: string[] }): JSX.Element {
  const { address, filters, ...frame } = props;
  const window = questionOf(frame.shown, frame.width / PIXELS_A_STEP);
  const { data, status } = useAnswer("counter-charts", askSheet(address, window, filters));
  return (
    <section class="plots counter-charts" aria-label="Counter charts" {...status}>
      {data &&
        chartsOf(address, data.columns).map((column) => (
          <Chart key={column.name} sheet={data} column={column} {...frame} />
        ))}
    </section>
  );
}
