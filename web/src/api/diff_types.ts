// The answers about a comparison. Rows are those of `dogfish diff --format json`.
import type { Func, Notice, Unit } from "./types";

export type Verdict = "same" | "noise" | "maybe" | "rose" | "fell";
export type Presence = "new" | "gone";
export type DiffSubject = "total" | "elapsed" | "cpu";

/** Percentages are null where they are infinite. */
export interface Change {
  before: number;
  after: number;
  change: number;
  change_low: number;
  change_high: number;
  percent: number | null;
  percent_low: number | null;
  percent_high: number | null;
  verdict: Verdict;
  /** Scaled up from a part. */
  estimated: boolean;
}

/** A row that has several changes has each under a prefix. One that is unknown is all null. */
export type Changes<Figure extends string> = {
  [Key in keyof Change as `${Figure}_${Key}`]: Change[Key] | null;
};

export type Matched = Func & { match: boolean };
export type NamedChange<Name extends string> = Change & { name: Name; unit: Unit };

export interface DiffOverview {
  has_zones: boolean;
  /** Of calls, or of the counters preset. */
  has_counts: boolean;
  /** L1, L2 and L3; 0 where unknown. */
  cache_bytes: number[];
  metrics: string[];
}

export type RecordingStep = Changes<"step"> & {
  name: string;
  runs: number;
  value: number;
  estimated: boolean;
};

export interface Diff {
  /** Words and names in turn. */
  headline: string[];
  metric: string;
  unit: Unit;
  subject: DiffSubject;
  confidence: number;
  titles: Record<DiffSubject, string>;
  notices: Notice[];
  overall: NamedChange<DiffSubject>[];
  recordings: RecordingStep[];
}

export type FunctionFigure = "self" | "total";

export interface DiffRows {
  unit: Unit;
  count: number;
  first: number;
  index?: number;

  /** One for each row. */
  functions: Matched[];
  rows: (Changes<FunctionFigure> & { presence: Presence | null; traded_with: string | null })[];
}

export interface DiffFunction {
  functions: [Matched];
  is_code: boolean;
  /** In each recording; null where it has no cost. */
  ids: (number | null)[];
}

export type DiffBox = [
  depth: number,
  id: number,
  width: number,
  verdict: Verdict,
  before: number,
  after: number,
  changeLow: number,
  changeHigh: number,
  ratioLow: number | null,
  ratioHigh: number | null,
  selfBefore: number,
  selfAfter: number,
];

export interface DiffFlame {
  unit: Unit;
  total: number;
  root_depth: number;
  cut: boolean;
  functions: Matched[];
  boxes: DiffBox[];
}

export type ZoneFigure = FunctionFigure | "calls" | "mean" | "median" | "p99";
export type ZoneChange = Changes<ZoneFigure> & { name: string; presence: Presence | null };

export interface DiffExtras {
  zones?: ZoneChange[];
  frames?: NamedChange<string>[];
  calls?: NamedChange<string>[];
  counters?: NamedChange<string>[];
  omitted: Partial<Record<"zones" | "frames" | "calls" | "counters", number>>;
}

export interface TrendRow extends NamedChange<string> {
  shape: "flat" | "step" | "gradual" | "uneven";
  /** A recording, from 1. */
  step: number | null;
  step_percent: number | null;
}

export interface GrowthRow {
  name: string;
  law: string | null;
  /** The laws that are not ruled out, in words. */
  fits: string;
  fixed_cost: number | null;
  exponent: number | null;
  exponent_low: number | null;
  exponent_high: number | null;
  jumps: string | null;
}

export interface SeriesPoint {
  recording: string;
  unit: Unit;
  value: number;
  estimated: boolean;
  low: number;
  high: number;
  size: number | null;
  bytes: number | null;
  fits_in: string | null;
  jump: number | null;
}

export interface DiffSeries {
  omitted: number;
  /** One for each row but the first, which is the whole. */
  functions: Matched[];
  rows: (TrendRow | GrowthRow)[];
  /** By row, then recording. */
  points: SeriesPoint[];
}

export interface DiffGetters {
  "diff-overview": DiffOverview;
  diff: Diff;
  "diff-rows": DiffRows;
  "diff-function": DiffFunction;
  "diff-flame": DiffFlame;
  "diff-extras": DiffExtras;
  "diff-series": DiffSeries;
}
