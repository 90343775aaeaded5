// A colour for each layer of a chart. A site keeps its own while the charts are zoomed or changed,
// as far as the few colours allow.
import type { CallSite } from "../api/heap_types";
import { themeValue } from "../ui/theme";

export const MOST_SITES = 9;

const slots = new Map<string, number>();

/** The names of the theme's values: one for each site, and the last for all others. */
export function coloursOf(sites: readonly CallSite[]): string[] {
  const keys = sites.map((site) => [site.id, site.at_file, site.at_line, site.through].join());
  const free = new Set(Array.from({ length: MOST_SITES }, (_, slot) => slot));
  const homeless = keys.filter((key) => !free.delete(slots.get(key) ?? -1));
  const spare = [...free];
  homeless.forEach((key, index) => slots.set(key, spare[index] ?? 0));
  return [...keys.map((key) => `site-${slots.get(key) ?? 0}`), "site-other"];
}

export function fillsOf(colours: readonly string[]): string[] {
  return colours.map(themeValue);
}
