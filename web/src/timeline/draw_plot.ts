// Draws a counter as steps: each value holds until the next, and the last to the end.
import type { Plot, PlotCell } from "../api/zone_types";
import type { Span } from "../state/query";
import { clamp } from "../ui/numbers";
import { xOf } from "./scene";
import { ink } from "./tracks";

export const PLOT_HEIGHT = 40;
const PADDING = 5;
const HUE = 250;
const REACH = 4;

export interface PlotScene {
  plot: Plot;
  pauses: readonly Span[];
  shown: Span;
  width: number;
}

/** The scale is that of the whole run, and holds 0. */
export function scaleOf(plot: Plot): [low: number, high: number] {
  return [Math.min(0, plot.least), Math.max(0, plot.most)];
}

/** The values right at `x`, or else the one that holds there. */
export function cellAt(scene: PlotScene, x: number): PlotCell | undefined {
  const { cells } = scene.plot;
  if (scene.pauses.some((pause) => xOf(scene, pause.startNs) < x && x < xOf(scene, pause.endNs)))
    return undefined;
  return cells.findLast((own) => xOf(scene, own[0]) <= x + 1);
}

export function drawPlot(
  context: CanvasRenderingContext2D,
  scene: PlotScene,
  isDark: boolean,
): void {
  const { cells } = scene.plot;
  const [low, high] = scaleOf(scene.plot);
  const yOf = (value: number): number =>
    PLOT_HEIGHT - PADDING - ((value - low) / (high - low || 1)) * (PLOT_HEIGHT - 2 * PADDING);
  const within = (timeNs: number): number => clamp(xOf(scene, timeNs), -REACH, scene.width + REACH);
  const [line, area] = [new Path2D(), new Path2D()];
  context.fillStyle = context.strokeStyle = ink(HUE, { isDark });
  cells.forEach(([timeNs, count, last, least, most], index) => {
    const [x, next] = [within(timeNs), within(cells[index + 1]?.[0] ?? scene.shown.endNs)];
    if (count > 1) for (const value of [least, most]) line.lineTo(x, yOf(value));
    line.lineTo(x, yOf(last));
    line.lineTo(next, yOf(last));
    area.rect(x, yOf(last), next - x, yOf(0) - yOf(last));
    if (index === cells.length - 1) context.fillRect(x - 1.5, yOf(last) - 1.5, 3, 3);
  });
  context.lineWidth = 1.25;
  context.lineJoin = "round";
  context.stroke(line);
  context.globalAlpha = 0.14;
  context.fill(area);
  // Nothing is known to hold through a pause.
  for (const { startNs, endNs } of scene.pauses)
    context.clearRect(within(startNs), 0, within(endNs) - within(startNs), PLOT_HEIGHT);
}
