// The canvas of allocations in order, its axis, and what the pointer does on it.
import type { JSX } from "preact";
import { useCallback, useContext } from "preact/hooks";
import type { Allocation, Cell, Order } from "../api/heap_types";
import { go } from "../state/address";
import type { Lens } from "../state/lens";
import { bytes, count, moment } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { DarkContext } from "../ui/theme";
import { multiplesOf, roundStep } from "../ui/ticks";
import { drag } from "../ui/viewport";
import { coloursOf, fillsOf } from "./colours";
import { type Scene, cellAt, drawOrder, rangeOf, xOf } from "./draw_order";
import { SiteName } from "./SiteList";

const TICK_PIXELS = 100;
const DOUBLE_CLICK_ZOOM = 8;

/** People count from 1. Dragging it pans. */
export function NumberAxis(props: { lens: Lens; width: number }): JSX.Element {
  const { lens, width } = props;
  const step = roundStep((lens.length * TICK_PIXELS) / Math.max(1, width));
  const last = lens.start + lens.length * (1 - (0.6 * TICK_PIXELS) / Math.max(1, width));
  return (
    <div class="time-axis">
      <div
        style={{ width: `${width}px` }}
        onPointerDown={(down) => {
          drag(down, (event) => {
            lens.pan((down.x - event.x) / width);
          });
        }}
      >
        {multiplesOf(step, lens.start + 1, last).map((ordinal) => (
          <span key={ordinal} style={{ left: `${xOf(props, ordinal - 1)}px` }}>
            {count(ordinal)}
          </span>
        ))}
      </div>
    </div>
  );
}

function describe(data: Order, [column, depth, own, layer]: Cell): JSX.Element {
  const [first, all] = rangeOf(data, column);
  const [timeNs, size] = data.columns[column] ?? [0, 0];
  const shallowest = depth - ((depth - 1) % data.level_depths);
  const depths = own > 1 && shallowest < depth ? `${shallowest} to ${depth}` : depth;
  return (
    <>
      <b>
        {all === 1
          ? `Allocation ${count(first + 1)}`
          : `Allocations ${count(first + 1)} to ${count(first + all)}`}
      </b>
      <p class="muted">
        {bytes(size)} {all === 1 ? "at" : "in all, from"} {moment(timeNs)} s
      </p>
      <p>
        {all === 1 ? "Depth" : `${count(own)} at depth`} {depths}, {own > 1 && "most often "}from
      </p>
      <SiteName site={data.sites[layer]} colour={coloursOf(data.sites)[layer]} />
    </>
  );
}

export function OrderPlot(props: {
  scene: Scene;
  selected?: Allocation;
  onPick: (choice?: { number: number; count: number; depth: number }) => void;
}): JSX.Element {
  const { scene, selected } = props;
  const { data, lens, width, height } = scene;
  const isDark = useContext(DarkContext);
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      drawOrder(context, scene, fillsOf(coloursOf(data.sites)), selected);
    },
    [data, lens.start, lens.length, width, height, selected, isDark],
  );
  return (
    <LensCanvas
      lens={lens}
      width={width}
      height={height}
      draw={draw}
      hitAt={(at) => cellAt(scene, at.x, at.y)}
      describeHit={(cell) => describe(data, cell)}
      describeLength={(length) => count(Math.round(length), "allocation")}
      onClick={(cell) => {
        const [number, all] = rangeOf(data, cell?.[0] ?? 0);
        props.onPick(cell && { number, count: all, depth: cell[1] });
      }}
      onDoubleClick={(cell) => {
        const length = Math.max(lens.shortest, lens.length / DOUBLE_CLICK_ZOOM);
        if (cell) go(lens.showing(rangeOf(data, cell[0])[0] - length / 2, length));
      }}
    />
  );
}
