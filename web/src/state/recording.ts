// What is so of the open recording whatever the address says, for code that is no component.
import type { Counted, Overview } from "../api/types";
import { snapshot } from "../snapshot/manifest";

let current: Overview | undefined;

export function setRecording(overview: Overview): void {
  current = overview;
}

export function isTrace(): boolean {
  return current?.info.events.run !== undefined;
}

export function isMallocTrace(): boolean {
  return !!current?.heaps.length;
}

/** Layouts take code that was sampled. */
export function hasLayouts(): boolean {
  return !!current?.info.knows_code && !isMallocTrace();
}

/** Whether the program marked any zones, frames or counters. */
export function hasZones(): boolean {
  return !!current && current.zones.count + current.zones.frames + current.zones.values > 0;
}

/** What a job's time is laid out by; undefined for a recording of one host without ranks. */
export function clusterLanes(): "rank" | "host" | undefined {
  if (!current?.info.events.sample) return undefined;
  const { ranks, hosts } = current.cluster;
  return ranks.length ? "rank" : hosts.length > 1 ? "host" : undefined;
}

/** What the counter spreadsheet was read for; undefined if the recording has none. */
export function counterLanes(): "thread" | "cpu" | undefined {
  if (!current?.info.interval_ns) return undefined;
  return current.info.reads_per_cpu ? "cpu" : "thread";
}

export function countsCalls(): boolean {
  return !!current?.info.counts_calls;
}

export function countsCallers(): boolean {
  return !!current?.info.counts_callers;
}

/** What has a stack and a weight. */
export function eventNoun(): string {
  return isMallocTrace() ? "block" : "sample";
}

/** People think in time, where scripts default to samples. */
export function usualMetric(): string {
  if (snapshot) return snapshot.metrics[0];
  const event = current?.info.counted[0]?.name;
  return event ?? (isMallocTrace() ? "alloc-bytes" : isTrace() ? "wall-ns" : "cpu-ns");
}

/** The counted event that a metric is of, if any. */
function countedOf(metric: string): Counted | undefined {
  return current?.info.counted.find(({ name }) => name === metric);
}

/** Whether a metric's samples tend to land after the instruction that they are of. */
export function hasSkid(metric: string): boolean {
  const event = countedOf(metric);
  return event
    ? event.basis === "sampled" && /^(constant-)?skid$/.test(event.precision)
    : !isMallocTrace();
}

/** Whether a function is no code, but says why a thread was not running. */
export function isMarker(id: number): boolean {
  return current?.markers.includes(id) ?? false;
}
