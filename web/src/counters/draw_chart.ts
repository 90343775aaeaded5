// Draws one column over time, as a step for each interval.
import type { SheetColumn, SheetRow } from "../api/counter_types";
import type { Span } from "../state/query";
import { xOf } from "../timeline/scene";
import { ink } from "../timeline/tracks";
import { clamp } from "../ui/numbers";

const PADDING = 5;
const FORMULA_HUE = 250;
const EVENT_HUE = 155;

export interface Step {
  startNs: number;
  endNs: number;
  value: number | null;
  marks: number;
}

export interface ChartScene {
  column: SheetColumn;
  steps: readonly Step[];
  shown: Span;
  width: number;
  height: number;
}

/** Intervals differ in length, so an event is drawn as its rate a second. */
export function stepsOf(rows: readonly SheetRow[], column: SheetColumn, index: number): Step[] {
  return rows.map((row) => {
    const value = row.values[index] ?? null;
    const seconds = column.formula ? 1 : (row.end_ns - row.start_ns) / 1e9;
    return {
      startNs: row.start_ns,
      endNs: row.end_ns,
      value: value === null ? null : value / seconds,
      marks: row.marks[index] ?? 0,
    };
  });
}

/** Of the steps in view. It holds 0. */
export function scaleOf({ steps, shown }: ChartScene): [low: number, high: number] {
  const values = steps
    .filter((step) => step.endNs > shown.startNs && step.startNs < shown.endNs)
    .map((step) => step.value ?? 0);
  return [Math.min(0, ...values), Math.max(0, ...values)];
}

export function stepAt(scene: ChartScene, x: number): Step | undefined {
  return scene.steps.find((step) => xOf(scene, step.startNs) <= x && x < xOf(scene, step.endNs));
}

export function drawChart(
  context: CanvasRenderingContext2D,
  scene: ChartScene,
  isDark: boolean,
): void {
  const [low, high] = scaleOf(scene);
  const yOf = (value: number): number =>
    scene.height - PADDING - ((value - low) / (high - low || 1)) * (scene.height - 2 * PADDING);
  const within = (timeNs: number): number => clamp(xOf(scene, timeNs), -2, scene.width + 2);
  const [line, area] = [new Path2D(), new Path2D()];
  let lastEndNs: number | undefined;
  for (const { startNs, endNs, value } of scene.steps) {
    if (value === null) continue;
    const [x, next, y] = [within(startNs), within(endNs), yOf(value)];
    // A pause, or an interval that has no number, is a gap.
    if (startNs === lastEndNs) line.lineTo(x, y);
    else line.moveTo(x, y);
    line.lineTo(next, y);
    area.rect(x, y, next - x, yOf(0) - y);
    lastEndNs = endNs;
  }
  context.fillStyle = context.strokeStyle = ink(scene.column.formula ? FORMULA_HUE : EVENT_HUE, {
    isDark,
  });
  context.lineWidth = 1.25;
  context.lineJoin = "round";
  context.stroke(line);
  context.globalAlpha = 0.14;
  context.fill(area);
}
