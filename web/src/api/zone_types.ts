// The answers of the JSON API about zones, frames and counters, as docs/api.md describes them.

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

export interface ZoneSpan {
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
  median_ns: number;
  bars: FrameBar[];
}

export type PlotCell = [timeNs: number, count: number, last: number, least: number, most: number];

export interface Plot {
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
