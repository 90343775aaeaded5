// Changes in words, as `dogfish diff` writes them, and the colours that they get.
import type { Change, Changes, Verdict } from "../api/diff_types";
import type { Scale, Unit } from "../api/types";
import { backed, briefWeight, count } from "../ui/format";

const FIELDS: readonly (keyof Change)[] = [
  "before",
  "after",
  "change",
  "change_low",
  "change_high",
  "percent",
  "percent_low",
  "percent_high",
  "verdict",
  "estimated",
];

/** Undefined if it is unknown. */
export function changeOf<Figure extends string>(
  row: Changes<Figure>,
  figure: Figure,
): Change | undefined {
  const cells = row as Record<string, unknown>;
  if (!cells[`${figure}_verdict`]) return undefined;
  const entries = FIELDS.map((field) => [field, cells[`${figure}_${field}`]]);
  return Object.fromEntries(entries) as Change;
}

const SMALLEST_UNITS = { count: "", ns: " ns", bytes: " B" };

/** A mean of runs, or a cost per element, need not be whole. */
export function amount(value: number, unit: Unit): string {
  if (value === 0) return "0";
  if (value < 100) return `${Number(value.toPrecision(3))}${SMALLEST_UNITS[unit]}`;
  return briefWeight(Math.round(value), { unit, estimated: false });
}

export type Measure = Pick<Scale, "unit" | "estimated">;

/** An estimate is marked, and keeps only three digits. */
export function measured(value: number, measure: Measure): string {
  return (measure.estimated ? "~" : "") + amount(backed(value, measure), measure.unit);
}

export function values(before: number, after: number, measure: Measure): string {
  return `${measured(before, measure)} → ${measured(after, measure)}`;
}

const signOf = (value: number): string => (value < 0 ? "−" : value > 0 ? "+" : "");

function signedAmount(value: number, unit: Unit): string {
  return signOf(value) + amount(Math.abs(value), unit);
}

export function difference(change: Change, unit: Unit): string {
  return signedAmount(backed(change.change, change), unit);
}

/** From `coarseFrom` percent on there are no decimals. */
export function percent(value: number, coarseFrom = 100): string {
  const [size, ratio] = [Math.abs(value), 1 + value / 100];
  if (ratio >= 10) return `${ratio < 100 ? ratio.toFixed(1) : count(Math.round(ratio))}×`;
  const digits = size < 0.1 ? Number(size.toPrecision(1)) : size.toFixed(size < coarseFrom ? 1 : 0);
  return `${signOf(value)}${digits}%`;
}

export const isExact = (change: Change): boolean => change.change_low === change.change_high;
export const isSure = (verdict: Verdict): boolean => verdict === "rose" || verdict === "fell";

/** In the unit where a percentage says nothing. */
export function bounds(change: Change, unit: Unit): string {
  const { percent_low: low, percent_high: high } = change;
  if (isExact(change)) return "exact";
  if (low === null || high === null || change.after === 0)
    return `${signedAmount(change.change_low, unit)} to ${signedAmount(change.change_high, unit)}`;
  return `${percent(low, 10)} to ${percent(high, 10)}`;
}

/** The percentage of a sure change, and otherwise why there is none. */
export function gist(change: Change): string {
  if (!isSure(change.verdict)) return change.verdict;
  return change.percent === null ? "new" : change.after === 0 ? "gone" : percent(change.percent);
}

export const MEANINGS: Record<Verdict, string> = {
  same: "Counted exactly, and equal",
  noise: "Within noise: the interval holds 0",
  maybe: "The interval leaves out 0, but among so many some do that by chance",
  rose: "It rose by more than noise",
  fell: "It fell by more than noise",
};

export const intervalTitle = (confidence: number): string =>
  `${Number((100 * confidence).toPrecision(4))}% interval`;

/** The factors at which a colour gets stronger. The strongest is for what is new or gone. */
export const FACTORS = [1.25, 2];
export const STRONGEST = FACTORS.length + 2;

/** Not sure, and yet it looks like a change: a `maybe`, or what only one side has samples of. */
export const isDoubtful = ({ verdict, before, after }: Change): boolean =>
  verdict === "maybe" || (verdict === "noise" && (before === 0) !== (after === 0));

/** The name of a colour in compare.css. */
export function shadeOf(change?: Change): string {
  if (change && isDoubtful(change)) return change.change > 0 ? "rose-0" : "fell-0";
  if (!change || !isSure(change.verdict)) return "unchanged";
  const { verdict, before, after } = change;
  const factor = Math.max(before / after, after / before);
  const passed = FACTORS.filter((least) => factor >= least).length;
  return `${verdict}-${Number.isFinite(factor) ? passed + 1 : STRONGEST}`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const BINARY_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** As caches are measured. */
export function binaryBytes(bytes: number): string {
  const power = Math.max(
    0,
    BINARY_UNITS.findLastIndex((_, index) => bytes >= 1024 ** index),
  );
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${BINARY_UNITS[power] ?? ""}`;
}
