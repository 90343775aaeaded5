// The chart of a trend, or of a growth: then costs are per element, and caches stand beside sizes.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SeriesPoint } from "../api/diff_types";
import { baseName, count } from "../ui/format";
import { briefest } from "../ui/names";
import type { Point } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { Tooltip } from "../ui/Tooltip";
import { useViewport } from "../ui/viewport";
import { amount, binaryBytes, intervalTitle, measured } from "./change";
import { briefName } from "./files";
import { linearScale, logScale } from "./scales";
import { type Line, elementName } from "./series";

const MARGIN = { left: 72, right: 190, top: 26, bottom: 30 };
const LETTER_WIDTH = 6.6;
const LABEL_HEIGHT = 15;
const LABEL_LENGTH = 24;

interface Plot {
  left: number;
  right: number;
  bottom: number;
  /** By recording. */
  xs: number[];
  xOfSize?: (size: number) => number;
  y: (value: number) => number;
  ticks: number[];
}

const each = (point: SeriesPoint, value = point.value): number => value / (point.size ?? 1);
/** A logarithmic axis has no place for nothing, or for what may be nothing. */
const isShown = (point: SeriesPoint): boolean => point.size === null || point.low > 0;
const hasBounds = (line: Line): boolean => !line.target || line.isSelected;

export function sizeLabel({ size, bytes }: SeriesPoint): string {
  return bytes === null ? count(Math.round(size ?? 0)) : binaryBytes(bytes);
}

const labelOf = (point: SeriesPoint): string =>
  point.size === null ? briefName(point.recording) : sizeLabel(point);

function plotOf(lines: Line[], width: number, height: number): Plot {
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const points = lines[0]?.points ?? [];
  const sizes = points.flatMap((point) => point.size ?? []);
  const costs = lines.flatMap((line) =>
    line.points
      .filter(isShown)
      .flatMap((point) => [each(point), each(point, hasBounds(line) ? point.high : point.value)]),
  );
  const up =
    sizes.length && costs.length ? logScale(costs, 0.06) : linearScale(Math.max(0, ...costs));
  const across = sizes.length ? logScale(sizes, 0.04) : undefined;
  const xAt = (share: number): number => left + share * (right - left);
  const xOfSize = across && ((size: number) => xAt(across.at(size)));
  const xs = points.map(
    (point, side) => xOfSize?.(point.size ?? 1) ?? xAt((side + 0.25) / (points.length - 0.5)),
  );
  const y = (value: number): number => bottom - Math.max(0, up.at(value)) * (bottom - MARGIN.top);
  return { left, right, bottom, xs, xOfSize, y, ticks: up.ticks };
}

const cutTo = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

function Axes({ plot, whole }: { plot: Plot; whole: Line }): JSX.Element {
  let freeFrom = -Infinity;
  const labels = whole.points.flatMap((point, side) => {
    const [text, x] = [cutTo(labelOf(point), LABEL_LENGTH), plot.xs[side] ?? 0];
    const half = (text.length * LETTER_WIDTH) / 2 + 4;
    if (x - half < freeFrom) return [];
    freeFrom = x + half;
    return (
      <text x={x} y={plot.bottom + 19} text-anchor="middle">
        {text}
      </text>
    );
  });
  return (
    <g class="axes">
      {plot.ticks.map((tick) => (
        <>
          <line x1={plot.left} x2={plot.right} y1={plot.y(tick)} y2={plot.y(tick)} />
          <text x={plot.left - 8} y={plot.y(tick) + 4} text-anchor="end">
            {amount(tick, whole.unit).replace(/\.0+(?= )|(?<=\.\d)0(?= )/, "")}
          </text>
        </>
      ))}
      <path
        d={`M${plot.left} ${plot.bottom}H${plot.right}${plot.xs.map((x) => `M${x} ${plot.bottom}v5`).join("")}`}
      />
      {labels}
    </g>
  );
}

/** A band for each level that the sizes reach, with the cache's size at its end. */
function CacheBands(props: { plot: Plot; first?: SeriesPoint; cacheBytes: number[] }): JSX.Element {
  const { plot, first } = props;
  const { xOfSize } = plot;
  if (!xOfSize || !first?.bytes || !first.size || !props.cacheBytes[0]) return <g />;
  const elementBytes = first.bytes / first.size;
  const levels = props.cacheBytes.filter(Boolean).map((bytes, level) => ({
    name: `L${level + 1}`,
    size: binaryBytes(bytes),
    end: xOfSize(bytes / elementBytes),
  }));
  const all = [...levels, { name: "Memory", size: "", end: Infinity }];
  return (
    <g class="caches">
      {all.map(({ name, size, end }, level) => {
        const from = Math.max(plot.left, all[level - 1]?.end ?? 0);
        const width = Math.min(end, plot.right) - from;
        const label = [`${name} ${size}`, name].find((text) => text.length * LETTER_WIDTH < width);
        return (
          width > 0 && (
            <g key={name}>
              <rect x={from} y={4} width={width} height={plot.bottom - 4} opacity={level / 3} />
              {end < plot.right && <line x1={end} x2={end} y1={4} y2={plot.bottom} />}
              <text x={from + width / 2} y={18} text-anchor="middle">
                {label}
              </text>
            </g>
          )
        );
      })}
    </g>
  );
}

function Curve({ line, plot, isMain }: { line: Line; plot: Plot; isMain: boolean }): JSX.Element {
  const spots = line.points.map((point, side) => ({
    point,
    x: plot.xs[side] ?? 0,
    y: plot.y(each(point)),
  }));
  const steps = spots.map(({ point, x, y }, side) => {
    const before = line.points[side - 1];
    return isShown(point) ? `${before && isShown(before) ? "L" : "M"}${x} ${y}` : "";
  });
  return (
    <g class={hasBounds(line) ? "curve bold" : "curve"} style={{ color: line.colour }}>
      <path d={steps.join("")} />
      {spots
        .filter(({ point }) => isShown(point))
        .map(({ point, x, y }) => {
          const [low, high] = [plot.y(each(point, point.low)), plot.y(each(point, point.high))];
          return (
            <>
              {hasBounds(line) && (
                <path
                  class="whisker"
                  d={`M${x - 3} ${high}h6m-3 0V${low}${low < plot.bottom ? "m-3 0h6" : ""}`}
                />
              )}
              {point.jump ? (
                <path class="jump" d={`M${x} ${y - 7}l6.5 11h-13z`} />
              ) : (
                <circle cx={x} cy={y} r={3} />
              )}
              {point.jump && isMain && (
                <text class="factor" x={x - 9} y={y - 7} text-anchor="end">
                  {point.jump.toFixed(1)}×
                </text>
              )}
            </>
          );
        })}
    </g>
  );
}

/** Beside the end of each line, moved apart where they would overlap. */
function Names({ lines, plot }: { lines: Line[]; plot: Plot }): JSX.Element {
  const ends = lines
    .map((line) => {
      const last = line.points.findLast(isShown);
      return { line, y: last ? plot.y(each(last)) : plot.bottom };
    })
    .sort((a, b) => a.y - b.y);
  let above = -Infinity;
  return (
    <g class="names">
      {ends.map(({ line, y }, rank) => {
        const lowest = plot.bottom - (ends.length - 1 - rank) * LABEL_HEIGHT;
        above = Math.min(lowest, Math.max(y, above + LABEL_HEIGHT));
        return (
          <text x={plot.right + 8} y={above + 4} style={{ color: line.colour }}>
            {cutTo(briefest(line.name), LABEL_LENGTH)}
          </text>
        );
      })}
    </g>
  );
}

function Values(props: { lines: Line[]; side: number; confidence: number }): JSX.Element {
  const first = props.lines[0]?.points[props.side];
  const size = first?.size ? `: ${count(Math.round(first.size), elementName(first))}` : "";
  return (
    <table class="point-values">
      <tr>
        <th colSpan={2}>{`${baseName(first?.recording ?? "")}${size}`}</th>
        <td class="number muted">{intervalTitle(props.confidence)}</td>
      </tr>
      {props.lines.map(({ name, colour, points, unit }) => {
        const point = points[props.side];
        if (!point) return null;
        const bound = (value: number): string => amount(each(point, value), unit);
        return (
          <tr>
            <td>
              <span class="line-key" style={{ background: colour }} />
              <ShortName name={cutTo(briefest(name), LABEL_LENGTH)} />
            </td>
            <td class="number">{`${point.jump ? "▲ " : ""}${measured(each(point), point)}`}</td>
            <td class="number muted">{`${bound(point.low)} to ${bound(point.high)}`}</td>
          </tr>
        );
      })}
    </table>
  );
}

export function SeriesChart(props: {
  lines: Line[];
  cacheBytes: number[];
  confidence: number;
}): JSX.Element {
  const { lines } = props;
  const { ref, width, height } = useViewport();
  const [pointer, setPointer] = useState<(Point & { side: number }) | undefined>(undefined);
  const plot = plotOf(lines, width, height);
  const [whole] = lines;
  const main = lines.find((line) => line.isSelected) ?? whole;
  const guide = pointer && plot.xs[pointer.side];
  return (
    <div ref={ref} class="series-chart">
      {whole && width > 0 && (
        <svg
          width={width}
          height={height}
          role="img"
          aria-label="Chart of the table below"
          onMouseMove={({ x, y, currentTarget }) => {
            const left = currentTarget.getBoundingClientRect().left;
            const distances = plot.xs.map((own) => Math.abs(own + left - x));
            setPointer({ x, y, side: distances.indexOf(Math.min(...distances)) });
          }}
          onMouseLeave={() => {
            setPointer(undefined);
          }}
        >
          <CacheBands plot={plot} first={whole.points[0]} cacheBytes={props.cacheBytes} />
          <Axes plot={plot} whole={whole} />
          {guide && <line class="pointer" x1={guide} x2={guide} y1={MARGIN.top} y2={plot.bottom} />}
          {lines.map((line) => (
            <Curve line={line} plot={plot} isMain={line === main} />
          ))}
          <Names lines={lines} plot={plot} />
        </svg>
      )}
      {pointer && (
        <Tooltip at={pointer}>
          <Values lines={lines} side={pointer.side} confidence={props.confidence} />
        </Tooltip>
      )}
    </div>
  );
}
