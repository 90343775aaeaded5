// The answers of the JSON API about the server, and the recordings that it makes.

import type { LiveHeap } from "./heap_types";
import type { Preset } from "./preset_types";
import type { Named } from "./types";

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
