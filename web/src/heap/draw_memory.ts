// Heap size over time, in layers.
import type { Memory } from "../api/heap_types";
import type { Span } from "../state/query";
import { xOf } from "../timeline/scene";
import { roundBytes } from "../ui/format";
import { clamp, sum } from "../ui/numbers";
import { themeValue } from "../ui/theme";
import { multiplesOf, roundStep } from "../ui/ticks";

const GRID_PIXELS = 44;

export interface Plot {
  data: Memory;
  shown: Span;
  width: number;
  height: number;
  /** Pixels above the highest point. */
  headroom: number;
}

function pixelsPerByte({ data, height, headroom }: Plot): number {
  return (height - headroom) / Math.max(1, sum(data.bytes[data.top]));
}

/** The bin at a point, and the layer there if it is not above them all. */
export function hitAt(plot: Plot, x: number, y: number): { bin: number; layer?: number } {
  const { data, shown } = plot;
  const timeNs = shown.startNs + (x / plot.width) * (shown.endNs - shown.startNs);
  const bin = Math.floor((timeNs - data.start_ns) / data.bin_ns);
  const inside = clamp(bin, 0, data.bytes.length - 1);
  let left = (plot.height - y) / pixelsPerByte(plot);
  const layer = data.bytes[inside]?.findIndex((bytes) => (left -= bytes) < 0) ?? -1;
  return { bin: inside, layer: layer < 0 ? undefined : layer };
}

export function drawLayers(
  context: CanvasRenderingContext2D,
  plot: Plot,
  fills: readonly string[],
): void {
  const { data, height } = plot;
  const scale = pixelsPerByte(plot);
  const edge = (bin: number): number =>
    Math.round(xOf(plot, data.start_ns + bin * data.bin_ns) * devicePixelRatio) / devicePixelRatio;
  const totals = data.bytes.map((layers) => sum(layers));
  // From the top down, each over the last, so that no seam shows.
  for (let layer = fills.length - 1; layer >= 0; layer--) {
    context.fillStyle = fills[layer] ?? "";
    data.bytes.forEach((layers, bin) => {
      const total = totals[bin] ?? 0;
      const tall = Math.max(1, Math.round(total * scale * devicePixelRatio) / devicePixelRatio);
      const left = Math.min(edge(bin), plot.width - 1);
      if (layers[layer])
        context.fillRect(left, height - tall, Math.max(1, edge(bin + 1) - left), tall);
      totals[bin] = total - (layers[layer] ?? 0);
    });
  }
}

/** Lines across a chart at round values, labelled at its left. */
export function drawGrid(
  context: CanvasRenderingContext2D,
  width: number,
  lines: readonly (readonly [y: number, label: string])[],
): void {
  context.font = `11px ${themeValue("font")}`;
  for (const [y, label] of lines) {
    const labelWidth = context.measureText(label).width + 8;
    context.fillStyle = themeValue("text");
    context.globalAlpha = 0.1;
    context.fillRect(0, Math.round(y), width, 1);
    context.fillStyle = themeValue("panel");
    context.globalAlpha = 0.85;
    context.fillRect(0, Math.round(y) + 1, labelWidth, 15);
    context.globalAlpha = 1;
    context.fillStyle = themeValue("muted");
    context.fillText(label, 4, Math.round(y) + 12);
  }
}

export function drawSizes(context: CanvasRenderingContext2D, plot: Plot): void {
  const scale = pixelsPerByte(plot);
  const step = roundStep(GRID_PIXELS / scale);
  const sizes = multiplesOf(step, step, sum(plot.data.bytes[plot.data.top]));
  drawGrid(
    context,
    plot.width,
    sizes.map((size) => [plot.height - size * scale, roundBytes(size)]),
  );
}
