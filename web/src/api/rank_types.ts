// The answers about hosts and ranks, as docs/api.md describes them.
import type { Report } from "./trace_types";
import type { Scale } from "./types";

export interface Cluster {
  /** How well the hosts' times are aligned; null if they share a clock. */
  clocks: string | null;
  hosts: string[];
  ranks: [rank: number, host: number][];
}

/** Where a process ran, as far as that tells it from others. */
export interface Whereabouts {
  host?: string | null;
  rank?: number | null;
}

export type Effort = "compute" | "mpi" | "io" | "openmp" | "other";

export type Split = Record<Effort | "total", number>;

export interface RankSplit {
  start_ns: number;
  bar_ns: number;
  /** Nanoseconds for each effort. */
  total: number[];
  bars: number[][];
}

export type Cells = [first: number, count: number, call: number, ...percents: number[]];
export type Stretch = [startNs: number, durationNs: number, call: number, seenNs: number];

export interface RankLane {
  rank?: number;
  host: string;
  threads: number;
  total: number[];
  cells: Cells[];
  stretches: Stretch[];
}

export interface RankTimeline {
  start_ns: number;
  cell_ns: number;
  period_ns: number;
  sees_waits: boolean;
  count: number;
  first: number;
  calls: (string | null)[];
  lanes: RankLane[];
}

export type RankReport<Row> = Report<Row> & Pick<Scale, "unit" | "ns_per_unit" | "total">;

export interface RankRow extends Split {
  rank: number;
  host: string;
  is_straggler: boolean;
}

export interface CodePlace {
  id: number | null;
  file: string | null;
  line: number | null;
}

export interface Balance extends CodePlace {
  verdict: string;
  message: string | null;
  straggler: number | null;
  host: string | null;
  function: string | null;
  ratio: number | null;
  saved_ns: number | null;
}

export interface RankLine extends CodePlace, Split {
  name: string;
  module: string;
  mpi_call: string | null;
}

export type RankFunction = CodePlace & { name: string; module: string } & Record<
    `${"self" | "total"}_${"min" | "mean" | "max" | "min_rank" | "max_rank"}`,
    number
  >;
