// The split over time as stacked bars, and the lanes of the ranks.
import type { Cells, RankLane, RankSplit, RankTimeline, Stretch } from "../api/rank_types";
import type { Span } from "../state/query";
import { clamp, sum } from "../ui/numbers";
import { themeValue } from "../ui/theme";
import { effortFills } from "./efforts";

export const LANE_HEIGHT = 24;
const LANE_MARGIN = 2;
const BAR_HEIGHT = LANE_HEIGHT - 2 * LANE_MARGIN;
const LABEL_MARGIN = 4;
const FADED = 0.45;

export interface Frame {
  shown: Span;
  width: number;
}

export const timeAt = ({ shown, width }: Frame, x: number): number =>
  shown.startNs + (x / width) * (shown.endNs - shown.startNs);

/** On a pixel of the screen, so that neighbours leave no seam. */
function edgeOf({ shown, width }: Frame, timeNs: number): number {
  const x = ((timeNs - shown.startNs) / (shown.endNs - shown.startNs)) * width;
  return clamp(Math.round(x * devicePixelRatio) / devicePixelRatio, -1, width + 1);
}

/** From the top down, each part over the last, so that no seam shows. */
function drawStack(
  context: CanvasRenderingContext2D,
  fills: readonly string[],
  [left, right, foot]: readonly [number, number, number],
  heights: readonly number[],
): void {
  let top = sum(heights);
  for (let effort = heights.length - 1; effort >= 0; effort--) {
    const height = heights[effort] ?? 0;
    if (!height) continue;
    context.fillStyle = fills[effort] ?? "";
    context.fillRect(left, foot - top, right - left, top);
    top -= height;
  }
}

/** How many threads the full height of the chart stands for. */
export function threadsOf(data: RankSplit): number {
  // Samples that come early or late lift a bar a little over the threads that there are.
  const most = Math.max(0, ...data.bars.map(sum)) / data.bar_ns;
  return Math.max(1, Math.ceil(Number(most.toPrecision(3)) - Math.min(0.5, most / 20)));
}

export function drawSplit(
  context: CanvasRenderingContext2D,
  frame: Frame,
  height: number,
  data: RankSplit,
): void {
  const fills = effortFills();
  const scale = height / (threadsOf(data) * data.bar_ns);
  data.bars.forEach((parts, bar) => {
    const left = edgeOf(frame, data.start_ns + bar * data.bar_ns);
    const right = edgeOf(frame, data.start_ns + (bar + 1) * data.bar_ns);
    const heights = parts.map((part) => part * scale);
    drawStack(context, fills, [left, right, height], heights);
  });
}

export interface Scene extends Frame {
  data: RankTimeline;
  scrollTop: number;
  /** The others fade. */
  chosen?: number;
}

function edgesOf(frame: Frame, [startNs, durationNs]: Stretch): [number, number] {
  return [edgeOf(frame, startNs), edgeOf(frame, startNs + durationNs)];
}

function drawNames(
  context: CanvasRenderingContext2D,
  scene: Scene,
  lane: RankLane,
  foot: number,
): void {
  let takenUntil = -Infinity;
  for (const stretch of lane.stretches) {
    const [left, right] = edgesOf(scene, stretch);
    const full = scene.data.calls[stretch[2]] ?? "";
    const x = Math.max(0, left) + LABEL_MARGIN;
    if (x < takenUntil || right - x < 3 * LABEL_MARGIN) continue;
    const name = [full, full.replace(/^MPI_/, "")].find(
      (text) => x + context.measureText(text).width + LABEL_MARGIN / 2 <= right,
    );
    if (!name) continue;
    context.strokeText(name, x, foot - BAR_HEIGHT / 2 + 4);
    context.fillText(name, x, foot - BAR_HEIGHT / 2 + 4);
    takenUntil = x + context.measureText(name).width + LABEL_MARGIN;
  }
}

export function drawLanes(context: CanvasRenderingContext2D, scene: Scene): void {
  const { data } = scene;
  const fills = effortFills();
  const [between, ink, page] = [
    themeValue("effort-between"),
    themeValue("effort-ink"),
    themeValue("page"),
  ];
  const track = themeValue("panel");
  // A rim keeps a name legible over whatever other threads did meanwhile.
  context.strokeStyle = themeValue("effort-mpi");
  context.lineWidth = 3;
  context.lineJoin = "round";
  context.font = `500 11px ${themeValue("font")}`;
  data.lanes.forEach((lane, offset) => {
    const foot = (data.first + offset + 1) * LANE_HEIGHT - LANE_MARGIN - scene.scrollTop;
    context.fillStyle = track;
    context.fillRect(0, foot - BAR_HEIGHT, scene.width, BAR_HEIGHT);
    context.fillStyle = between;
    for (const stretch of lane.stretches) {
      const [left, right] = edgesOf(scene, stretch);
      context.fillRect(left, foot - BAR_HEIGHT, right - left, BAR_HEIGHT);
    }
    for (const [first, count, , ...percents] of lane.cells) {
      const left = edgeOf(scene, data.start_ns + first * data.cell_ns);
      const right = edgeOf(scene, data.start_ns + (first + count) * data.cell_ns);
      const scale = BAR_HEIGHT / Math.max(100, sum(percents));
      const heights = percents.map((percent) => percent * scale);
      drawStack(context, fills, [left, right, foot], heights);
    }
    context.fillStyle = ink;
    drawNames(context, scene, lane, foot);
    if (scene.chosen === undefined || scene.chosen === lane.rank) return;
    context.globalAlpha = 1 - FADED;
    context.fillStyle = page;
    context.fillRect(0, foot - BAR_HEIGHT, scene.width, BAR_HEIGHT);
    context.globalAlpha = 1;
  });
}

export interface Hit {
  lane: RankLane;
  timeNs: number;
  cells?: Cells;
  stretch?: Stretch;
}

export function hitAt(scene: Scene, x: number, y: number): Hit | undefined {
  const { data } = scene;
  const lane = data.lanes[Math.floor((y + scene.scrollTop) / LANE_HEIGHT) - data.first];
  const timeNs = timeAt(scene, x);
  const cell = (timeNs - data.start_ns) / data.cell_ns;
  return (
    lane && {
      lane,
      timeNs,
      cells: lane.cells.find(([first, count]) => first <= cell && cell < first + count),
      stretch: lane.stretches.find(([start, length]) => start <= timeNs && timeNs < start + length),
    }
  );
}
