// The answers of the JSON API about malloc traces, as docs/api.md describes them.
import type { Whereabouts } from "./rank_types";
import type { Site, Stack } from "./trace_types";
import type { Scale } from "./types";

export interface Heap {
  name: string;
  blocks: number;
  sample_bytes: number;
  peak_bytes: number;
}

/** A line that asks for memory, and the wrapper of the allocator that it calls, if any. */
export interface CallSite extends Site {
  through: string | null;
  /** Its stack never leaves the C and C++ libraries. */
  is_of_runtime: boolean;
}

export interface HeapRow {
  name: string;
  peak_bytes: number;
  peak_ns: number;
  leaked_bytes: number;
  leaked_blocks: number;
  allocs: number;
  alloc_bytes: number;
  short_lived: number;
  sample_bytes: number;
}

export interface Bucket {
  name: string;
  /** Null for the blocks that were never freed, or unmapped in parts. */
  from: number | null;
  count: number;
  bytes: number;
}

export interface Sites extends Scale {
  /** Those that an estimated total rests on. */
  samples: number;
  margin_percent: number;
  omitted: number;
  rows: (CallSite & { self: number })[];
}

/** A chart's layers are its sites, and after them all others. */
export interface Layered {
  estimated: boolean;
  sites: CallSite[];
}

export interface Memory extends Layered {
  start_ns: number;
  bin_ns: number;
  top: number;
  moments_ns: number[];
  /** By bin, then by layer. */
  bytes: number[][];
}

export type Cell = [column: number, depth: number, count: number, layer: number];

export interface Order extends Layered {
  count: number;
  first: number;
  step: number;
  deepest: number;
  level_depths: number;
  counts: number[];
  columns: [timeNs: number, bytes: number][];
  cells: Cell[];
}

export interface BlockEvent extends Stack, Whereabouts {
  kind: string;
  time_ns: number;
  thread: string;
  tid: number;
  process: string;
  pid: number;
}

export interface Allocation {
  block: number;
  /** These three are missing if the query leaves it out. */
  number?: number;
  depth?: number;
  site?: CallSite;
  bytes: number;
  fate: "freed" | "resized" | "trimmed" | "unseen" | "exit" | "exec" | "outlived";
  made: BlockEvent;
  ended?: BlockEvent;
}

export interface LiveHeap {
  live_bytes: number;
  peak_bytes: number;
  allocations: number;
  bytes: number;
  estimated: boolean;
}
