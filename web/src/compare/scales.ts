// The axes of a chart: where a value lies from 0 to 1, and which values get a label.
import { multiplesOf, roundStep } from "../ui/ticks";

export interface Scale {
  at: (value: number) => number;
  ticks: number[];
}

const MOST_TICKS = 6;

/** From 0 up. */
export function linearScale(highest: number): Scale {
  const step = roundStep(highest / (MOST_TICKS - 1));
  const end = Math.max(1, Math.ceil(highest / step)) * step;
  return { at: (value) => value / end, ticks: multiplesOf(step, 0, end) };
}

/** It reaches a share of `margin` beyond the values, which must be above 0. */
export function logScale(values: readonly number[], margin: number): Scale {
  const [least, most] = [Math.log10(Math.min(...values)), Math.log10(Math.max(...values))];
  const spare = Math.max(margin * (most - least), (0.6 - (most - least)) / 2);
  const [from, to] = [least - spare, most + spare];
  const factors = to - from > 2.5 ? [1] : to - from > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const powers = multiplesOf(Math.ceil((to - from) / (MOST_TICKS + 2)), from - 1, to);
  const at = (value: number): number => (Math.log10(value) - from) / (to - from);
  const ticks = powers.flatMap((power) => factors.map((factor) => factor * 10 ** power));
  return { at, ticks: ticks.filter((tick) => at(tick) >= 0 && at(tick) <= 1) };
}
