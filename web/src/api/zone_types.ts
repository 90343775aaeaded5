// The answers of the JSON API about zones, frames and counters, as docs/api.md describes them.
import type { Whereabouts } from "./rank_types";
import type { Report } from "./trace_types";
import type { Notice } from "./types";

export interface ZoneFacts {
  count: number;
  frames: number;
  values: number;
  /** By the number that the timeline gives a zone's name. */
  names: (string | null)[];
}

export type ZoneTuple = [
  startNs: number,
  durationNs: number,
  name: number,
  span: number,
  selfNs: number,
  unfinished: 0 | 1,
];

/** The zones of one thread at one depth. Crowds are as in a track. */
export interface ZoneLevel {
  spans: ZoneTuple[];
  origin_ns: number;
  cell_ns: number;
  crowds: number[];
}

export interface ZoneSpan extends Whereabouts {
  name: string;
  file: string | null;
  line: number;
  start_ns: number;
  duration_ns: number;
  self_ns: number;
  depth: number;
  unfinished: boolean;
  thread: string;
  tid: number;
}

export interface Lap {
  number: number;
  start_ns: number;
  duration_ns: number;
}

export type FrameAnswer = Partial<Record<"frame" | "previous" | "next" | "slowest", Lap>>;

export type FrameBar = [
  startNs: number,
  endNs: number,
  count: number,
  meanNs: number,
  slowest: number,
  slowestStartNs: number,
  slowestNs: number,
];

export interface FrameTimes {
  count: number;
  processes: number;
  median_ns: number;
  bars: FrameBar[];
}

export type PlotCell = [timeNs: number, count: number, last: number, least: number, most: number];

export interface Plot extends Whereabouts {
  name: string;
  process: string;
  pid: number;
  least: number;
  most: number;
  cells: PlotCell[];
}

export interface Plots {
  count: number;
  first: number;
  plots: Plot[];
}

/** Null where no whole one was measured. */
export interface Spread {
  count: number;
  mean_ns: number | null;
  deviation_ns: number | null;
  min_ns: number | null;
  median_ns: number | null;
  p99_ns: number | null;
  max_ns: number | null;
}

interface Placed {
  name: string;
  file: string | null;
  line: number | null;
}

export interface ZoneRow extends Spread, Placed {
  total_ns: number;
  self_ns: number;
  unfinished: number;
}

export interface ZonesReport extends Report<ZoneRow> {
  outside?: { name: string; module: string; self_ns: number }[];
}

export interface FrameRow {
  frame: number;
  start_ns: number;
  duration_ns: number;
  spike: boolean;
  zone: string | null;
  zone_excess_ns: number | null;
}

export interface FramesReport extends Report<FrameRow> {
  statistics: (Spread & { process: string; pid: number; spikes: number })[];
}

export interface ChangeRow extends Placed {
  excess_ns: number;
  self_ns: number;
  typical_ns: number;
}

export interface SpikeReport extends Report<ChangeRow> {
  notices: Notice[];
  frame: Omit<FrameRow, "zone" | "zone_excess_ns"> & {
    typical_ns: number;
    typical_frames: number;
    samples: number;
  };
  functions?: ChangeRow[];
}

export interface ValueRow extends Placed, Record<"min" | "mean" | "max" | "last", number | null> {
  count: number;
}
