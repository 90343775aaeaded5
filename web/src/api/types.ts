// The answers of the JSON API about a recording and its stacks, as docs/api.md describes them.

import type { Heap } from "./heap_types";
import type { Cluster, Whereabouts } from "./rank_types";
import type { EventType } from "./trace_types";
import type { ZoneFacts } from "./zone_types";

export type TreeKind = "heavy" | "tree" | "branches";

export interface Notice {
  id: string;
  message: string;
  remedy: string | null;
}

export type Unit = "count" | "ns" | "bytes";

/** What the weights of an answer are in, and what they are shares of. */
export interface Scale {
  metric: string;
  ns_per_unit: number;
  unit: Unit;
  /** From a sampled heap. */
  estimated: boolean;
  total: number;
}

export interface Cost {
  self: number;
  total: number;
}

export interface Named {
  id: number;
  name: string;
  module: string;
  kernel: boolean;
}

export interface Func extends Named {
  file: string | null;
  line: number;
}

export interface Library {
  name: string;
  kernel: boolean;
  self: number;
}

/** An event that was sampled, or simulated. */
export interface Counted {
  name: string;
  basis: "sampled" | "exact" | "simulated" | "summed";
  precision: string;
  samples: number;
  period: number | null;
  frequency_hz: number | null;
}

export interface Overview {
  headline: string;
  engine_line: string | null;
  info: {
    file: string;
    file_bytes: number;
    title: string | null;
    command: string | null;
    host: string | null;
    kernel: string | null;
    cpu_model: string | null;
    cpu_count: number;
    engine: string | null;
    preset: string | null;
    frequency_hz: number;
    interval_ns: number;
    reads_per_cpu: boolean;
    counts_calls: boolean;
    counts_callers: boolean;
    knows_code: boolean;
    knows_threads: boolean;
    started_unix_ns: number;
    elapsed_ns: number;
    recorded_ns: number;
    runs: number;
    samples: number;
    events: Partial<Record<EventType, number>>;
    counted: Counted[];
  };
  end_ns: number;
  cpus: number[];
  markers: number[];
  heaps: Heap[];
  zones: ZoneFacts;
  cluster: Cluster;
  metrics: { name: string; title: string }[];
  libraries: Library[];
  pauses: { start_ns: number; end_ns: number }[];
}

export interface Totals extends Scale {
  whole: number;
  noun: string | null;
  samples: number;
  notices: Notice[];
  libraries: Library[];
  /** `is_least` if a snapshot lacks calls that may match. */
  matches?: { functions: number; total: number; is_least?: boolean };
}

export interface Task extends Whereabouts {
  id: number;
  name: string;
  pid: number;
  process: string;
  samples: number;
}

export interface Tasks {
  samples: number;
  period_ns: number;
  unit: Unit;
  estimated: boolean;
  count: number;
  rows: Task[];
}

export interface Bins {
  user: number[];
  kernel: number[];
}

export interface Activity {
  start_ns: number;
  bin_ns: number;
  period_ns: number;
  /** What the bins count, if not time samples. */
  event: string | null;
  samples: number;
  lanes: (Task & Bins)[];
  others: Bins & { threads: number };
}

export interface Row extends Func, Cost {
  depth: number;
  has_children: boolean;
  open: boolean;
  match: boolean;
  /** As text. The times are for each call. */
  calls?: Record<"count" | "self" | "total" | "reason", string | null>;
  /** As text, for each of the answer's columns. */
  ratios?: string[];
}

export interface Ratio {
  key: string;
  title: string;
  help: string;
}

export interface Rows extends Scale {
  ratios?: Ratio[];
  count: number;
  first: number;
  index?: number;
  ancestors: number[];
  rows: Row[];
}

export interface Expansion {
  open: string;
  path: string;
  cut: boolean;
}

export interface Flame extends Scale {
  root_depth: number;
  functions: (Func & { match: boolean })[];
  boxes: [depth: number, id: number, self: number, total: number][];
}

export interface NeighbourList {
  count: number;
  rows: (Func & Cost)[];
}

export interface Neighbours extends Scale {
  function: Func & Cost;
  callers: NeighbourList;
  callees: NeighbourList;
}
