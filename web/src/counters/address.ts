// The part of the address that the counter spreadsheet has: its formulas, rows and charts.
import type { Values } from "../api/client";
import type { SheetColumn } from "../api/counter_types";
import { Address, currentAddress, go } from "../state/address";
import { counterFilters } from "../state/pages";
import { askEvents } from "../state/trace";

const USUAL_CHARTS = 4;

export function askSheet(address: Address, values: Values, filters = counterFilters()): string {
  return askEvents(address, values, [...filters, "formula"]);
}

/** `name` takes these values, in their order. */
export function withAll(address: Address, name: string, values: readonly string[]): Address {
  const others = address.pairs.filter((pair) => pair[0] !== name);
  return new Address([...others, ...values.map((value) => [name, value] as const)]);
}

export function nameOf(definition: string): string {
  return definition.split("=")[0]?.trim() ?? "";
}

/** The columns that have a chart. Until some are chosen, the first few that have anything to show. */
export function chartsOf(address: Address, columns: readonly SheetColumn[]): SheetColumn[] {
  const chosen = address.all("chart");
  const available = columns.filter((column) => column.available);
  if (chosen.length) return available.filter((column) => chosen.includes(column.name));
  // CPU time is what `cpus` shows.
  return available.filter((column) => column.name !== "task-clock").slice(0, USUAL_CHARTS);
}

export function toggleChart(columns: readonly SheetColumn[], name: string): void {
  const names = chartsOf(currentAddress(), columns).map((column) => column.name);
  const next = names.includes(name) ? names.filter((own) => own !== name) : [...names, name];
  go(withAll(currentAddress(), "chart", next.length ? next : [""]));
}
