// The answers of the JSON API about traces, as docs/api.md describes them.
import type { Whereabouts } from "./rank_types";
import type { Func, Scale } from "./types";
import type { ZoneLevel } from "./zone_types";

export type EventType =
  "sample" | "syscall" | "fault" | "page-out" | "run" | "wait" | "interrupt" | "gap";

export interface TraceEvent extends Whereabouts {
  id: number;
  time_ns: number;
  duration_ns: number;
  unfinished: boolean;
  cpu: number | null;
  pid: number;
  tid: number;
  thread: string;
  type: EventType;
  name: string;
  details: string | null;
  result: string | null;
  function: string | null;
}

export interface Events {
  count: number;
  first: number;
  index?: number;
  rows: TraceEvent[];
}

/** A line of a function. */
export interface Site extends Func {
  at_file: string | null;
  at_line: number;
  is_code: boolean;
}

export interface Frame extends Site {
  blamed: boolean;
}

export interface Stack {
  frames: Frame[];
  depth: number;
}

export interface Inspection extends Stack {
  rows: [TraceEvent];
  process: string;
  priority: string | null;
}

export interface Stacks extends Scale {
  count: number;
  rows: (Stack & { self: number; events: number })[];
}

export type SpanTuple = [
  startNs: number,
  durationNs: number,
  shade: number,
  event: number,
  label?: string,
];

export interface TrackData {
  spans: SpanTuple[];
  origin_ns: number;
  cell_ns: number;
  /** Four numbers for each: its cell, its count, the percent of the cell that it fills, its shade. */
  crowds: number[];
}

export interface Lane extends Whereabouts {
  id: number;
  name: string;
  pid: number;
  process: string;
  start_ns: number;
  end_ns: number;
  running_ns: number;
  born: boolean;
  dies: boolean;
  tracks: Partial<Record<EventType, TrackData>>;
  zones: ZoneLevel[];
}

export interface TimelineData {
  start_ns: number;
  end_ns: number;
  by_cpu: boolean;
  colour: string;
  count: number;
  first: number;
  lanes: Lane[];
  /** Of the zones of every lane; empty if none has any. */
  depths: number[];
  shade_count: number;
  legend: { shade: number; name: string }[];
  wakeup_count: number;
  wakeups: [timeNs: number, fromLane: number, arrivalNs: number, toLane: number][];
  gaps: [startNs: number, endNs: number, lost: number][];
}

export interface Location {
  lane?: number;
  event?: number;
  time_ns?: number;
  duration_ns?: number;
}

export interface Report<Row> {
  caption: string | null;
  omitted: number;
  /** A snapshot does not hold the omitted ones. */
  is_exhausted?: boolean;
  rows: Row[];
}

export interface TimeRow {
  name: string;
  title: string;
  scope: "running" | "waiting" | "machine";
  time_ns: number;
  threads_ns: number;
  cpus_ns: number;
}

export interface KindRow {
  name: string;
  count: number;
  errors?: number;
  total_ns: number;
  mean_ns: number;
  max_ns: number;
}

export interface WaitRow {
  name: string;
  function: string | null;
  module: string;
  file: string | null;
  line: number | null;
  total_ns: number;
}

export type Reason =
  "blocked" | "preempted" | "slice_used" | "yielded" | "throttled" | "exec" | "exit" | "unknown";

export interface SchedulerRow extends Record<Reason, number>, Whereabouts {
  tid: number;
  name: string;
  process: string;
  runs: number;
  running_ns: number;
  mean_ns: number;
  min_ns: number;
  max_ns: number;
  blocked_ns: number;
  ready_ns: number;
  priority: string | null;
}
