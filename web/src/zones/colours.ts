// A hue for each zone, by the number of its name, so it is the same on every page.
const GOLDEN_ANGLE = 137.5;

const hueOfZone = (name: number): number => (112 + name * GOLDEN_ANGLE) % 360;

/** Pale enough for the page's text to stand on. Names whose hues come near differ in lightness. */
export function zoneFill(name: number, isDark: boolean, isFaded: boolean): string {
  if (isFaded) return `oklch(${isDark ? 0.33 : 0.92} 0.008 260)`;
  const lightness = (isDark ? 0.46 : 0.85) + (isDark ? 0.03 : -0.035) * (name % 3);
  return `oklch(${lightness} 0.095 ${hueOfZone(name)})`;
}
