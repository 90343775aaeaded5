// A colour for each zone, by its place among the recording's zones, so it is the same on every page.
import { GOLDEN_ANGLE } from "../ui/palette";

const FIRST_HUE = 250;

type Names = readonly (string | null)[];

// Counters and frames have numbers too, and skipping theirs would bring hues together.
const known = new WeakMap<Names, number[]>();
function placeOf(names: Names, name: number): number {
  let count = 0;
  const places = known.get(names) ?? names.map((own) => (own === null ? 0 : count++));
  known.set(names, places);
  return places[name] ?? 0;
}

/** Pale enough for the page's text to stand on. Zones whose hues come near differ in lightness. */
export function zoneFill(names: Names, name: number, isDark: boolean): string {
  const place = placeOf(names, name);
  const lightness = (isDark ? 0.46 : 0.85) + (isDark ? 0.03 : -0.035) * (place % 3);
  return `oklch(${lightness} 0.095 ${(FIRST_HUE + place * GOLDEN_ANGLE) % 360})`;
}

export const fadedFill = (isDark: boolean): string => `oklch(${isDark ? 0.33 : 0.92} 0.008 260)`;
