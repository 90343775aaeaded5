// Each route of the JSON API, with the type of its answer.

import type { Code, Explanation } from "./code_types";
import type { Sheet } from "./counter_types";
import type { DiffGetters } from "./diff_types";
import type { Allocation, Memory, Order, Sites } from "./heap_types";
import type { CheckedDraft, FoundEvents, Knobs, PresetFile } from "./preset_types";
import type { RankSplit, RankTimeline } from "./rank_types";
import type {
  AnnouncedHosts,
  ExportFormat,
  Job,
  Live,
  Process,
  Recordings,
  ServerState,
} from "./server_types";
import type { Events, Inspection, Location, Report, Stacks, TimelineData } from "./trace_types";
import type {
  Activity,
  Expansion,
  Flame,
  Neighbours,
  Overview,
  Rows,
  Tasks,
  Totals,
} from "./types";
import type { FrameAnswer, FrameTimes, Plots, ZoneSpan } from "./zone_types";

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
