import type { TreeKind } from "../api/types";

export type Order = "self" | "total" | "name" | "module" | "file";

export interface Column {
  order: Order;
  title: string;
  help: string;
  /** In pixels; the function's column takes what the others leave. */
  width?: number;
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
export const COLUMNS: Record<TreeKind, [Column, ...Column[]]> = {
  heavy: [SELF, TOTAL, ...named("Function, and the callers that its own cost came through")],
  tree: [TOTAL, SELF, ...named("Call tree")],
  branches: [TOTAL, SELF, ...named("Function, and all that it calls")],
};

export const NARROWEST_NAME = 280;

/**
 * The columns that fit in `room`. The last ones go, rather than be cut at the edge, where a line
 * number would lose digits unseen. The one that is sorted by stays.
 */
export function fittingColumns(
  columns: readonly Column[],
  room: number,
  order: Order,
): readonly Column[] {
  const needed = columns.reduce((sum, column) => sum + (column.width ?? NARROWEST_NAME), 0);
  const spare = columns.findLast(
    (column) => ["module", "file"].includes(column.order) && column.order !== order,
  );
  if (needed <= room || !spare) return columns;
  return fittingColumns(
    columns.filter((column) => column !== spare),
    room,
    order,
  );
}

export const ROW_HEIGHT = 24;
export const HEAD_HEIGHT = 28;
