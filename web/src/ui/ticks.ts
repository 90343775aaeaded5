import type { Span } from "../state/query";
import { moment } from "./format";

/** The first of 1, 2, 5, 10, 20... that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

export function multiplesOf(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** Round times at least `pixels` apart. Every axis of time is in seconds, as `--from` is. */
export function ticksOf(
  shown: Span,
  width: number,
  pixels: number,
): { timeNs: number; label: string }[] {
  const stepNs = roundStep(((shown.endNs - shown.startNs) * pixels) / Math.max(width, 1));
  return multiplesOf(stepNs, shown.startNs, shown.endNs).map((timeNs) => ({
    timeNs,
    label: `${moment(timeNs, stepNs)} s`,
  }));
}
