import type { Activity, Bins } from "../api/types";
import type { Span } from "../state/query";
import { clamp } from "../ui/numbers";
import { themeValue } from "../ui/theme";

export interface Lane extends Bins {
  /** How many busy cores fill it. */
  cores: number;
  /** Or, of a counted event, how many in one bin do. */
  peak?: number;
}

/** All lanes added up. */
export function sumOf(activity: Activity): Bins {
  const add = (part: keyof Bins): number[] =>
    activity.others[part].map((count, bin) =>
      activity.lanes.reduce((sum, lane) => sum + (lane[part][bin] ?? 0), count),
    );
  return { user: add("user"), kernel: add("kernel") };
}

export function peakOf(bins: Bins): number {
  return Math.max(...bins.user.map((count, bin) => count + (bins.kernel[bin] ?? 0)));
}

/** For the bins of several threads, which may use more than one core. */
export function scaled(bins: Bins, activity: Activity, cores: number): Lane {
  const most = peakOf(bins);
  if (activity.event !== null) return { ...bins, cores, peak: most };
  return {
    ...bins,
    cores: clamp(Math.round((most * activity.period_ns) / activity.bin_ns), 1, cores),
  };
}

export function drawLane(
  context: CanvasRenderingContext2D,
  lane: Lane,
  activity: Activity,
  span: Span,
  [width, height]: [number, number],
): void {
  const edge = (bin: number): number => {
    const fraction =
      (activity.start_ns + bin * activity.bin_ns - span.startNs) / (span.endNs - span.startNs);
    return Math.round(fraction * width * devicePixelRatio) / devicePixelRatio;
  };
  const full = lane.peak ?? (lane.cores * activity.bin_ns) / activity.period_ns;
  // A single sample must show, however wide its bin is.
  const tall = (count: number): number =>
    count ? Math.max(1, Math.min(1, count / full) * height) : 0;
  const fill = (colour: string, countOf: (bin: number) => number): void => {
    context.fillStyle = themeValue(colour);
    lane.user.forEach((_, bin) => {
      const size = tall(countOf(bin));
      if (size)
        context.fillRect(edge(bin), height - size, Math.max(1, edge(bin + 1) - edge(bin)), size);
    });
  };
  fill("busy", (bin) => (lane.user[bin] ?? 0) + (lane.kernel[bin] ?? 0));
  fill("busy-kernel", (bin) => lane.kernel[bin] ?? 0);
}
