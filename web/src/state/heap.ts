// The part of the address that the pages of a malloc trace share.
import type { Values } from "../api/client";
import type { Heap } from "../api/heap_types";
import type { Report } from "../api/trace_types";
import type { Overview } from "../api/types";
import { type Answer, useAnswer } from "../api/use_answer";
import { type Address, withFixedQuery } from "./address";
import { FILTERS, ask } from "./query";

const MOST_HEAPS = 1024;

export function heapNameOf(address: Address): string {
  return withFixedQuery(address).get("heap") ?? "malloc";
}

export function heapOf(address: Address, overview: Overview): Heap | undefined {
  return overview.heaps.find((heap) => heap.name === heapNameOf(address));
}

/** As `ask`, for what the chosen metric has no bearing on. */
export function askBlocks(address: Address, values: Values = {}, names?: string[]): string {
  return ask(address, { metric: undefined, ...values }, names);
}

/** A view of `dogfish report` that is of blocks and not of stacks, so that only a focus bears on it. */
export function useHeapReport<Row>(address: Address, view: string): Answer<Report<Row>> {
  const search = askBlocks(address, { view, limit: MOST_HEAPS }, [...FILTERS, "focus"]);
  return useAnswer("report", search) as Answer<Report<Row>>;
}
