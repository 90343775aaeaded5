// The pages that a recording has beside its views of stacks. No metric bears on them.
import { isLive } from "../snapshot/manifest";
import type { Address } from "./address";
import { FILTERS, MINING } from "./query";
import { PROCESS_FILTERS } from "./ranks";
import { clusterLanes, counterLanes, hasZones, isMallocTrace, isTrace } from "./recording";

// Each table has kinds of its own.
export const SUMMARY_FILTERS = FILTERS.filter((name) => name !== "kind");
export const ZONE_FILTERS = SUMMARY_FILTERS.filter((name) => name !== "cpu");
export const RANK_FILTERS = [...PROCESS_FILTERS, "thread", "run", "from", "to"];

export interface Page {
  name:
    "ranks" | "summary" | "counters" | "zones" | "timeline" | "trace" | "memory" | "allocations";
  title: string;
  help: string;
  /** The parts of QUERY that it follows. */
  follows: readonly string[];
}

const TIMELINE: Page = {
  name: "timeline",
  title: "Timeline",
  help: "What each thread or CPU did, and when",
  follows: FILTERS.filter((name) => name !== "no-zone"),
};

const ZONES: Page = {
  name: "zones",
  title: "Zones",
  help: "Frames, zones and counters, and why a frame was slow",
  follows: ZONE_FILTERS,
};

const CLUSTER: Record<"rank" | "host", Page> = {
  rank: {
    name: "ranks",
    title: "Ranks",
    help: "The straggler, and compute, MPI and I/O in each rank",
    follows: RANK_FILTERS,
  },
  host: { name: "ranks", title: "Hosts", help: "Each host over time", follows: RANK_FILTERS },
};

const TRACE_PAGES: readonly Page[] = [
  {
    name: "summary",
    title: "Summary",
    help: "Where the time went, and how threads were scheduled",
    follows: SUMMARY_FILTERS,
  },
  TIMELINE,
  { name: "trace", title: "Trace", help: "Every event", follows: FILTERS },
];

const MALLOC_PAGES: readonly Page[] = (
  [
    { name: "summary", title: "Summary", help: "Peak, leaks and churn" },
    { name: "memory", title: "Memory", help: "Heap size over time, and sizes and lifetimes" },
    { name: "allocations", title: "Allocations", help: "Each one in order, by its stack's depth" },
  ] as const
).map((page) => ({ ...page, follows: ["heap", ...FILTERS, ...MINING] }));

const counterPage = (filters: string[]): Page => ({
  name: "counters",
  title: "Counters",
  help: "Events and formulas over time, as a table and as charts",
  follows: [...filters, "run", "frame", "from", "to"],
});

/** By what they were read for. */
const COUNTERS = {
  cpu: counterPage(["host", "cpu"]),
  thread: counterPage([...PROCESS_FILTERS, "thread", "zone", "no-zone"]),
};

/** Those that counters can follow. */
export function counterFilters(): string[] {
  return [...COUNTERS[counterLanes() ?? "thread"].follows];
}

function ownPages(): readonly Page[] {
  const lanes = counterLanes();
  if (lanes) return [COUNTERS[lanes], TIMELINE];
  return isMallocTrace() ? MALLOC_PAGES : isTrace() ? TRACE_PAGES : [];
}

function allPages(): readonly Page[] {
  const own = ownPages();
  if (!hasZones()) return own;
  return own.includes(TIMELINE) ? own.toSpliced(1, 0, ZONES) : [...own, ZONES, TIMELINE];
}

const IN_SNAPSHOTS = ["ranks", "summary", "counters", "zones"];

export function pages(): readonly Page[] {
  const lanes = clusterLanes();
  // A spreadsheet stays first.
  const all = lanes ? allPages().toSpliced(counterLanes() ? 1 : 0, 0, CLUSTER[lanes]) : allPages();
  return all.filter((page) => isLive || IN_SNAPSHOTS.includes(page.name));
}

/** Undefined for a view of stacks, and for code. */
export function pageOf(address: Address): Page | undefined {
  const name = address.get("view") ?? pages()[0]?.name;
  return address.get("code") === undefined ? pages().find((page) => page.name === name) : undefined;
}
