// The answers of the JSON API about the counter spreadsheet, as docs/api.md describes them.
import type { Whereabouts } from "./rank_types";
import type { Notice } from "./types";

export const SCALED = 1;
export const ESTIMATED = 2;
export const DIVIDED_BY_ZERO = 4;

export interface SheetColumn {
  name: string;
  unit: string;
  help: string | null;
  /** Null for an event. */
  formula: string | null;
  built_in: boolean;
  available: boolean;
  /** Why it has no total. */
  reason: string | null;
  total: number | null;
  marks: number;
}

/** `values` and `marks` are by column. */
export interface SheetRow extends Whereabouts {
  start_ns: number;
  end_ns: number;
  name?: string;
  pid?: number;
  tid?: number;
  cpu?: number;
  values: (number | null)[];
  marks: number[];
}

export interface Sheet {
  columns: SheetColumn[];
  duration_ns: number;
  count: number;
  first: number;
  rows: SheetRow[];
  notices: Notice[];
}
