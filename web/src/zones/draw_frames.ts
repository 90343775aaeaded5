// Draws the frame-time chart, and finds the frame that the pointer means.
import type { FrameBar, FrameTimes, Lap } from "../api/zone_types";
import type { Span } from "../state/query";
import { xOf } from "../timeline/scene";
import { duration } from "../ui/format";
import { themeValue } from "../ui/theme";

export const SIXTY_HZ_NS = 1e9 / 60;
const HEADROOM = 7;
const LABEL_HEIGHT = 14;
const REACH = 4;
const THINNEST_SPIKE = 2;
/** A scale that held every spike could flatten all other frames. */
const MOST_MEDIANS = 10;

export interface FrameScene {
  data: FrameTimes;
  shown: Span;
  width: number;
  height: number;
}

export function slowestOf(bar: FrameBar): Lap {
  return { number: bar[4], start_ns: bar[5], duration_ns: bar[6] };
}

/** The time at the top of the scale. */
export function ceilingOf({ bars, median_ns: medianNs }: FrameTimes): number {
  const longestNs = bars.reduce((most, bar) => Math.max(most, bar[6]), 1);
  const topNs = Math.min(Math.max(longestNs, 1.3 * medianNs), MOST_MEDIANS * medianNs || Infinity);
  return topNs > SIXTY_HZ_NS / 2 ? Math.max(topNs, 1.1 * SIXTY_HZ_NS) : topNs;
}

export function heightOf(timeNs: number, ceilingNs: number, height: number): number {
  return Math.max(1, Math.min(1, timeNs / ceilingNs) * (height - HEADROOM));
}

function sidesOf(scene: FrameScene, startNs: number, endNs: number): [x: number, width: number] {
  const left = Math.round(Math.max(-1, xOf(scene, startNs)));
  const width = Math.round(Math.min(scene.width + 2, xOf(scene, endNs))) - left;
  return [left, width > 3 ? width - 1 : Math.max(1, width)];
}

/** Of the bars within reach the slowest, since a spike may be too thin to hit. */
export function barAt(scene: FrameScene, x: number): FrameBar | undefined {
  const near = scene.data.bars.filter((bar) => {
    const [left, width] = sidesOf(scene, bar[0], bar[1]);
    const reach = width > REACH ? 0 : REACH;
    return x >= left - reach && x < left + width + 1 + reach;
  });
  return near.toSorted((a, b) => b[6] - a[6])[0];
}

/** What the reports call a spike. */
export const isSlow = (timeNs: number, data: FrameTimes): boolean => timeNs > 1.5 * data.median_ns;

export function drawFrames(context: CanvasRenderingContext2D, scene: FrameScene): void {
  const { data, height } = scene;
  const ceilingNs = ceilingOf(data);
  const [usual, slow] = [themeValue("busy"), themeValue("heat")];
  const column = (x: number, width: number, timeNs: number): void => {
    const own = heightOf(timeNs, ceilingNs, height);
    context.fillRect(x, height - own, width, own);
  };
  context.font = `600 11px ${themeValue("font")}`;
  context.textAlign = "center";
  const text = themeValue("text");
  // Labels keep clear of the line at 60 Hz.
  const lineY = height - heightOf(SIXTY_HZ_NS, ceilingNs, height);
  const labelY =
    lineY > HEADROOM + LABEL_HEIGHT + 2 ? HEADROOM + LABEL_HEIGHT - 2 : lineY + LABEL_HEIGHT + 2;
  for (const [, , , , , startNs, slowestNs] of data.bars) {
    if (!isSlow(slowestNs, data)) continue;
    const [x, own] = sidesOf(scene, startNs, startNs + slowestNs);
    const width = Math.max(THINNEST_SPIKE, own);
    context.fillStyle = slow;
    context.globalAlpha = 0.75;
    column(x, width, slowestNs);
    context.globalAlpha = 1;
    if (slowestNs <= ceilingNs) continue;
    context.fill(new Path2D(`M${x + width / 2} 0l4 5.5h-8z`));
    context.fillStyle = text;
    const label = duration(slowestNs);
    const room = Math.min(scene.width, x + width) - x - 2;
    if (context.measureText(label).width <= room) context.fillText(label, x + 1 + room / 2, labelY);
  }
  // Means come last, or one spike in each cell would pass for a run that was slow throughout.
  context.fillStyle = usual;
  for (const [startNs, endNs, count, meanNs, , , slowestNs] of data.bars) {
    const [x, width] = sidesOf(scene, startNs, endNs);
    if (isSlow(slowestNs, data)) {
      const othersNs = (count * meanNs - slowestNs) / (count - 1);
      if (count > 1) column(x, Math.min(width, THINNEST_SPIKE), othersNs);
      continue;
    }
    context.globalAlpha = 0.4;
    if (count > 1) column(x, width, slowestNs);
    context.globalAlpha = 1;
    column(x, width, meanNs);
  }
}
