// The pages that a recording has beside its views of stacks. No metric bears on them.
import type { Address } from "./address";
import { FILTERS, MINING } from "./query";
import { isMallocTrace, isTrace } from "./recording";

// Each table has kinds of its own.
export const SUMMARY_FILTERS = FILTERS.filter((name) => name !== "kind");

export interface Page {
  name: "summary" | "timeline" | "trace" | "memory" | "allocations";
  title: string;
  help: string;
  /** The parts of QUERY that it follows. */
  follows: readonly string[];
}

const TRACE_PAGES: readonly Page[] = [
  {
    name: "summary",
    title: "Summary",
    help: "Where the time went, and how threads were scheduled",
    follows: SUMMARY_FILTERS,
  },
  {
    name: "timeline",
    title: "Timeline",
    help: "What each thread or CPU did, and when",
    follows: FILTERS,
  },
  { name: "trace", title: "Trace", help: "Every event", follows: FILTERS },
];

const MALLOC_PAGES: readonly Page[] = (
  [
    { name: "summary", title: "Summary", help: "Peak, leaks and churn" },
    { name: "memory", title: "Memory", help: "Heap size over time, and sizes and lifetimes" },
    { name: "allocations", title: "Allocations", help: "Each one in order, by its stack's depth" },
  ] as const
).map((page) => ({ ...page, follows: [...FILTERS, ...MINING] }));

export function pages(): readonly Page[] {
  return isMallocTrace() ? MALLOC_PAGES : isTrace() ? TRACE_PAGES : [];
}

/** Undefined for a view of stacks, and for code. */
export function pageOf(address: Address): Page | undefined {
  const name = address.get("view") ?? "summary";
  return address.get("code") === undefined ? pages().find((page) => page.name === name) : undefined;
}
