import type { Ratio, TreeKind } from "../api/types";
import { countsCallers, countsCalls } from "../state/recording";

export type FixedOrder =
  "self" | "total" | "name" | "module" | "file" | "calls" | "self-each" | "total-each";
export type Order = FixedOrder | `ratio:${string}`;

export const isRatio = (order: string): order is `ratio:${string}` => order.startsWith("ratio:");

export interface Column {
  order: Order;
  title: string;
  help: string;
  /** In pixels; the function's column takes what the others leave. */
  width?: number;
  /** Its place among a row's ratios. */
  ratio?: number;
}

const SELF: Column = {
  order: "self",
  title: "Self",
  help: "In the function's own code",
  width: 132,
};
const TOTAL: Column = {
  order: "total",
  title: "Total",
  help: "In the function and all that it calls",
  width: 132,
};

const named = (title: string): Column[] => [
  { order: "name", title, help: "Sort by name" },
  { order: "module", title: "Library", help: "Sort by library", width: 124 },
  { order: "file", title: "Defined at", help: "Sort by source file", width: 156 },
];

/** The first is the one to sort by, unless told otherwise. */
const COLUMNS: Record<TreeKind, [Column, ...Column[]]> = {
  heavy: [SELF, TOTAL, ...named("Function, and the callers that its own cost came through")],
  tree: [TOTAL, SELF, ...named("Call tree")],
  branches: [TOTAL, SELF, ...named("Function, and all that it calls")],
};

/** Calls have room for "~12,300,000,000 ±13%". */
const COUNTED_WIDTHS = { calls: 164, "self-each": 104, "total-each": 112 };

const counted = (order: keyof typeof COUNTED_WIDTHS, title: string, help: string): Column => ({
  order,
  title,
  help,
  width: COUNTED_WIDTHS[order],
});

function callColumns(kind: TreeKind, isTime: boolean): Column[] {
  const perCaller = "All calls from the one function to the other: per caller, not per path";
  if (kind !== "heavy")
    return countsCallers() ? [counted("calls", "Calls per caller", perCaller)] : [];
  if (!countsCalls()) return [];
  return [
    counted(
      "calls",
      "Calls",
      "? is unknown, ~ is an estimate, and ≥ lacks inlined uses: point at a count for the reason. A caller's row has its calls per caller, not per path",
    ),
    ...(isTime
      ? [
          counted("self-each", "Self per call", "Of the copies that are not inlined"),
          counted("total-each", "Total per call", "Of the copies that are not inlined"),
        ]
      : []),
  ];
}

function ratioColumn({ key, title, help }: Ratio, ratio: number): Column {
  const width = Math.min(200, Math.max(80, Math.round(title.length * 6.6) + 36));
  return { order: `ratio:${key}`, title, help, width, ratio };
}

/** Those of the open recording. */
export function columnsOf(kind: TreeKind, ratios: readonly Ratio[] = [], isTime = true): Column[] {
  return COLUMNS[kind].flatMap((column) =>
    column.order === "name"
      ? [...callColumns(kind, isTime), ...ratios.map(ratioColumn), column]
      : column,
  );
}

/** What the address asks to sort by, if the recording has that column. */
export function orderOf(kind: TreeKind, asked: string): Order {
  if (kind === "heavy" && isRatio(asked)) return asked;
  return (columnsOf(kind).find((column) => column.order === asked) ?? COLUMNS[kind][0]).order;
}

export const isText = (order: Order): boolean => ["name", "module", "file"].includes(order);

export const NARROWEST_NAME = 280;

/**
 * The columns that fit in `room`. The last ones go, rather than be cut at the edge, where a line
 * number would lose digits unseen. The one that is sorted by stays. A ratio is shown nowhere else,
 * so it moves behind the names, where scrolling reaches it.
 */
export function fittingColumns(
  columns: readonly Column[],
  room: number,
  order: Order,
): readonly Column[] {
  const needed = columns.reduce((sum, column) => sum + (column.width ?? NARROWEST_NAME), 0);
  const spare = columns.findLast(
    (column) =>
      (["module", "file"].includes(column.order) || isRatio(column.order)) &&
      column.order !== order,
  );
  if (needed <= room || !spare) return columns;
  const rest = fittingColumns(
    columns.filter((column) => column !== spare),
    room,
    order,
  );
  return isRatio(spare.order) ? [...rest, spare] : rest;
}

export const ROW_HEIGHT = 24;
export const HEAD_HEIGHT = 28;
