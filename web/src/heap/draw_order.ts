// Allocations in order, each as high as its stack is deep. Where several share a column, each depth
// that they have is marked, the more strongly the more of them have it.
import type { Allocation, Cell, Order } from "../api/heap_types";
import type { Lens } from "../state/lens";
import { clamp } from "../ui/numbers";
import { themeValue } from "../ui/theme";
import { multiplesOf, roundStep } from "../ui/ticks";
import { drawGrid } from "./draw_memory";

const HEADROOM = 12;
const TALLEST_DEPTH = 48;
const GRID_PIXELS = 48;
const LABEL_PIXELS = 16;
const WIDTH_FOR_GAPS = 5;
const FOOT_DEPTHS = 3;
const THICKEST_CAP = 10;
const FAINTEST = 0.45;

/** An answer, wherever the window has moved since. */
export interface Scene {
  data: Order;
  base: number;
  lens: Lens;
  width: number;
  height: number;
}

export function xOf({ lens, width }: Pick<Scene, "lens" | "width">, number: number): number {
  return Math.round(lens.fractionOf(number) * width * devicePixelRatio) / devicePixelRatio;
}

/** The depth at the bottom edge. Frames that every stack in view has would only take room. */
export function baseOf({ cells, deepest }: Order): number {
  const shallowest = cells.reduce((least, cell) => Math.min(least, cell[1]), deepest);
  return Math.max(0, shallowest - Math.ceil(FOOT_DEPTHS + (deepest - shallowest) / 4));
}

function depthPixels({ data, base, height }: Scene): number {
  return Math.min(TALLEST_DEPTH, (height - HEADROOM) / Math.max(1, data.deepest - base));
}

const yOf = (scene: Scene, depth: number): number =>
  Math.round(scene.height - (depth - scene.base) * depthPixels(scene));

const depthAt = (scene: Scene, y: number): number =>
  scene.base + (scene.height - y) / depthPixels(scene);

/** The number of a column's first allocation, and how many it has. */
export function rangeOf(data: Order, column: number): [first: number, count: number] {
  const first = data.first + column * data.step;
  return [first, Math.min(data.step, data.count - first)];
}

/** The cell of the column at a point that is nearest to it. */
export function cellAt(scene: Scene, x: number, y: number): Cell | undefined {
  const { data, lens } = scene;
  const column = Math.floor(
    (lens.start + (x / scene.width) * lens.length - data.first) / data.step,
  );
  const depth = depthAt(scene, y) + 0.5;
  const distance = (cell: Cell): number => Math.abs(cell[1] - depth);
  return data.cells
    .filter((cell) => cell[0] === column)
    .sort((a, b) => distance(a) - distance(b))[0];
}

function drawCells(context: CanvasRenderingContext2D, scene: Scene, fills: string[]): void {
  const { data, height } = scene;
  const columnWidth = (data.step / scene.lens.length) * scene.width;
  const gap = columnWidth >= WIDTH_FOR_GAPS ? 1 : 0;
  const thickness = clamp(Math.round(data.level_depths * depthPixels(scene)), 2, THICKEST_CAP);
  data.cells.forEach(([column, depth, count, layer], index) => {
    const [first, all] = rangeOf(data, column);
    const left = xOf(scene, first);
    const wide = Math.max(1, xOf(scene, first + all) - left - gap);
    const top = yOf(scene, depth);
    const under = data.cells[index - 1];
    context.fillStyle = fills[layer] ?? "";
    // The stem reaches down to the next cell, or to the root.
    context.globalAlpha = data.step === 1 ? 0.5 : 0.18;
    context.fillRect(
      left,
      top,
      wide,
      (under?.[0] === column ? yOf(scene, under[1]) : height) - top,
    );
    context.globalAlpha = Math.min(1, FAINTEST + Math.sqrt(count / all));
    context.fillRect(left, top, wide, thickness);
  });
  context.globalAlpha = 1;
}

function drawSelection(
  context: CanvasRenderingContext2D,
  scene: Scene,
  { number, depth }: Allocation,
): void {
  if (number === undefined || depth === undefined) return;
  const left = xOf(scene, number);
  const wide = Math.max(1, xOf(scene, number + 1) - left - 1);
  const [middle, top] = [left + wide / 2, yOf(scene, depth)];
  context.fillStyle = context.strokeStyle = themeValue("text");
  if (wide < WIDTH_FOR_GAPS) context.fillRect(left, top, wide, scene.height);
  else context.strokeRect(left + 0.5, top + 0.5, wide - 1, scene.height);
  context.fill(new Path2D(`M${middle} ${top - 2}l-5 -8h10z`));
}

export function drawOrder(
  context: CanvasRenderingContext2D,
  scene: Scene,
  fills: string[],
  selected?: Allocation,
): void {
  drawCells(context, scene, fills);
  const step = roundStep(GRID_PIXELS / depthPixels(scene));
  const depths = multiplesOf(
    step,
    depthAt(scene, scene.height - LABEL_PIXELS),
    depthAt(scene, HEADROOM - 1),
  );
  drawGrid(
    context,
    scene.width,
    depths.map((depth) => [
      yOf(scene, depth),
      depth === depths.at(-1) ? `${depth} frames` : `${depth}`,
    ]),
  );
  if (selected) drawSelection(context, scene, selected);
}
