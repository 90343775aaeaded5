// The lines of a trend or a growth, and the columns of their table.
import type { JSX } from "preact";
import type { DiffSeries, GrowthRow, Matched, SeriesPoint, TrendRow } from "../api/diff_types";

import { capitalised, intervalTitle, measured, percent } from "./change";
import { type ChangeRow, Name, changeColumns } from "./columns";
import { briefName } from "./files";
import type { Column } from "./Grid";

/** As many functions are drawn as compare_charts.css has colours. */
const COLOURS = 5;
/** Of the heaviest function. A lighter one is drawn only when it is selected. */
const LEAST_SHARE = 0.01;

export interface Line extends ChangeRow {
  name: string;
  /** Undefined for the whole. */
  target?: Matched;
  points: SeriesPoint[];
  estimated: boolean;
  change?: TrendRow;
  growth?: GrowthRow;
  /** Undefined unless it is drawn. */
  colour?: string;
  isSelected: boolean;
}

export function linesOf(series: DiffSeries, selected?: number): Line[] {
  const length = series.points.length / series.rows.length;
  const peakOf = (points: SeriesPoint[]): number =>
    points.reduce((peak, point) => Math.max(peak, point.value), 0);
  const lightest = LEAST_SHARE * peakOf(series.points.slice(length));
  let coloured = 0;
  return series.rows.map((row, index) => {
    const target = series.functions[index - 1];
    const points = series.points.slice(index * length, (index + 1) * length);
    const isSelected = !!target && target.id === selected;
    const isDrawn = coloured < COLOURS && peakOf(points) >= lightest;
    const shade = !target ? "whole" : isDrawn ? ++coloured : isSelected && "picked";
    return {
      name: target?.name ?? capitalised(row.name),
      target,
      points,
      unit: points[0]?.unit ?? "count",
      estimated: points.some((point) => point.estimated),
      ...("shape" in row ? { change: row } : { growth: row }),
      colour: shade ? `var(--line-${shade})` : undefined,
      isSelected,
    };
  });
}

/** From 0 up, so that noise looks as small as it is. */
function Sparkline({ values }: { values: number[] }): JSX.Element {
  const highest = Math.max(...values) || 1;
  return (
    <svg class="sparkline" viewBox={`0 0 ${values.length} 1`} preserveAspectRatio="none">
      {values.map((value, index) => {
        const height = Math.max(0.04, value / highest);
        return <rect key={index} x={index + 0.1} y={1 - height} width={0.8} height={height} />;
      })}
    </svg>
  );
}

function courseOf({ change: row, points }: Line): string {
  if (!row?.step || row.shape === "flat" || row.shape === "gradual") return row?.shape ?? "";
  const step = row.step_percent === null ? "new" : percent(row.step_percent);
  const file = briefName(points[row.step - 1]?.recording ?? "");
  return `${step} with ${file}${row.shape === "uneven" ? ", undone" : ""}`;
}

const nameColumn = (search?: string): Column<Line> => ({
  title: "Function",
  isText: true,
  order: "name",
  rank: (line) => line.name,
  cell: (line, width) => (
    <>
      <span class="line-key" style={{ background: line.colour }} />
      {line.target ? <Name target={line.target} {...{ width, search }} /> : <b>{line.name}</b>}
    </>
  ),
});

const textColumn = (title: string, text: (line: Line) => string): Column<Line> => ({
  title,
  isText: true,
  cell: (line) => (
    <span class={text(line) === "flat" ? "cut muted" : "cut"} title={text(line)}>
      {text(line)}
    </span>
  ),
});

/** What a size counts. */
export const elementName = (point?: SeriesPoint): string =>
  point?.bytes && point.bytes === point.size ? "byte" : "element";

const lastOf = (line: Line): number => line.points.at(-1)?.value ?? 0;
const fixed = (value?: number | null): string => value?.toFixed(2).replace("-", "−") ?? "";

function growthColumns(each: string, confidence: number, search?: string): Column<Line>[] {
  return [
    {
      title: "At largest",
      width: 100,
      order: "after",
      rank: lastOf,
      cell: (line) => measured(lastOf(line), line),
    },
    {
      title: `Per ${each}`,
      width: 104,
      spare: 2,
      cell: (line) => measured(lastOf(line) / (line.points.at(-1)?.size ?? 1), line),
    },
    {
      title: "Exponent",
      help: "Of the power of n that fits all sizes best",
      width: 96,
      order: "exponent",
      rank: (line) => line.growth?.exponent ?? -Infinity,
      cell: (line) => fixed(line.growth?.exponent),
    },
    {
      title: intervalTitle(confidence),
      width: 124,
      spare: 1,
      cell: ({ growth }) =>
        typeof growth?.exponent === "number" && (
          <span class="muted">{`${fixed(growth.exponent_low)} to ${fixed(growth.exponent_high)}`}</span>
        ),
    },
    {
      title: "Fits",
      help: "The laws that the costs do not rule out, allowing for a fixed cost and for jumps",
      width: 140,
      isText: true,
      cell: ({ growth }) => <span class={growth?.law ? "" : "muted"}>{growth?.fits}</span>,
    },
    {
      title: "Plus fixed",
      help: "The cost that the law needs beside it at every size, such as that of starting",
      width: 92,
      spare: 3,
      cell: (line) => (line.growth?.fixed_cost ? measured(line.growth.fixed_cost, line) : ""),
    },
    { ...nameColumn(search), width: 320 },
    textColumn("Jumps", (line) => line.growth?.jumps ?? ""),
  ];
}

export function seriesColumns(
  first: SeriesPoint | undefined,
  confidence: number,
  search?: string,
): Column<Line>[] {
  if (first?.size) return growthColumns(elementName(first), confidence, search);
  return [
    ...changeColumns<Line>(confidence, ["First", "Last"]),
    nameColumn(search),
    {
      title: "Trend",
      width: 100,
      spare: 2,
      isText: true,
      cell: (line) => <Sparkline values={line.points.map((point) => point.value)} />,
    },
    { ...textColumn("Course", courseOf), width: 270, spare: 1 },
  ];
}
