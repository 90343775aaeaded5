// The answers of the JSON API, as docs/api.md describes them.

import type { Advice } from "./advice_types";
import type { Sheet } from "./counter_types";
import type { DiffGetters } from "./diff_types";
import type { Allocation, Heap, LiveHeap, Memory, Order, Sites } from "./heap_types";
import type { CheckedDraft, FoundEvents, Knobs, Preset, PresetFile } from "./preset_types";
import type { Cluster, RankSplit, RankTimeline, Whereabouts } from "./rank_types";
import type {
  EventType,
  Events,
  Inspection,
  Location,
  Report,
  Stacks,
  TimelineData,
} from "./trace_types";
import type { FrameAnswer, FrameTimes, Plots, ZoneFacts, ZoneSpan } from "./zone_types";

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

export interface Callee {
  id: number;
  name: string;
  kernel: boolean;
  inlined: boolean;
  total: number;
}

export interface Tally extends Cost {
  loop?: number;
  callees?: Callee[];
  /** Indices into the listing's advice. */
  advice?: number[];
}

export interface SourceFile {
  id: number;
  path: string;
  found: boolean;
  warning: string | null;
}

export interface Line extends Tally {
  file: number;
  line: number;
  text: string | null;
  has_code: boolean;
}

export interface Block extends Func {
  address: string;
  inlined_at?: { id: number; name: string; file: string; line: number };
}

export interface Instruction extends Tally {
  block: number;
  offset: number;
  bytes: string;
  text: string;
  file?: number;
  line?: number;
  inlined?: string;
  /** That it reads or writes: "Node::world". */
  field?: string;
  struct?: string;
  foreign?: boolean;
  target?: number;
}

export interface Loop {
  depth: number;
  parent?: number;
  first?: number;
  last?: number;
  total: number;
}

export interface Listing extends Func, Cost {
  notices: Notice[];
  advice: Advice[];
  files: SourceFile[];
  lines: Line[];
  blocks: Block[];
  instructions: Instruction[];
  loops: Loop[];
}

export interface Code extends Scale {
  function: Listing;
}

export interface Explanation {
  mnemonic: string;
  summary: string | null;
  flags: string | null;
  extension: string;
  operands: { text: string; role: string }[];
}

export interface ServerState {
  version: string;
  file: string | null;
  /** What it was started to compare. */
  compared: string[];
  sizes: string | null;
  element_bytes: string | null;
  folder: string | null;
  root: boolean;
  presets: Preset[];
}

export interface ExportFormat {
  name: string;
  help: string;
  suffix: string;
}

export interface Recordings {
  count: number;
  rows: { name: string; bytes: number; modified_unix_ns: number }[];
}

export interface Process {
  pid: number;
  name: string;
  command: string;
  cpu_ns: number;
}

export interface AnnouncedHosts {
  rows: { name: string; target: string; dogfish: boolean }[];
  unresolved: number;
}

export interface Job {
  state: "starting" | "recording" | "paused" | "finishing" | "done" | "failed";
  title: string;
  file: string;
  ends_command: boolean;
  status?: number;
  output: string;
  output_cut: boolean;
  samples: number;
  events: number;
  lost: number;
  recorded_ns: number;
  /** It is simulated, and so has counts without any events. */
  has_sums: boolean;
  /** What `functions` are ranked by, where time is not sampled. */
  event?: { name: string; total: number };
  heap?: LiveHeap;
  functions: (Named & { self: number })[];
}

export type Live = Job | { state: "idle" };

export interface Getters extends DiffGetters {
  state: ServerState;
  recordings: Recordings;
  processes: { rows: Process[] };
  "configured-hosts": { rows: string[] };
  "announced-hosts": AnnouncedHosts;
  live: Live;
  "rank-split": RankSplit;
  "rank-timeline": RankTimeline;
  knobs: Knobs;
  preset: PresetFile;
  "preset-draft": CheckedDraft;
  "event-search": FoundEvents;
  formats: { rows: ExportFormat[] };
  overview: Overview;
  totals: Totals;
  tasks: Tasks;
  activity: Activity;
  rows: Rows;
  expand: Expansion;
  flame: Flame;
  neighbours: Neighbours;
  code: Code;
  instruction: Explanation;
  report: Report<unknown>;
  stacks: Stacks;
  events: Events;
  event: Inspection;
  timeline: TimelineData;
  locate: Location;
  zone: ZoneSpan;
  frame: FrameAnswer;
  "frame-times": FrameTimes;
  plots: Plots;
  counters: Sheet;
  "counter-charts": Sheet;
  "counter-csv": { text: string };
  sites: Sites;
  memory: Memory;
  order: Order;
  allocation: Allocation;
}

export interface Posters {
  start: Job;
  stop: Job;
  "host-processes": { rows: Process[] };
  "preset-save": PresetFile;
  edit: { path: string; url: string | null; in_terminal: boolean };
}
