// The part of the address that the pages of a trace share.
import { type Values, parameters } from "../api/client";
import type { EventType, TraceEvent } from "../api/trace_types";
import type { Overview } from "../api/types";
import { type Address, type Changes, go } from "./address";
import { FILTERS } from "./query";

/** The parameters of a request about events, on which no metric or data mining bears. */
export function askEvents(address: Address, values: Values = {}, filters = FILTERS): string {
  return parameters(address.only(["file", ...filters]), values);
}

export function numberIn(address: Address, name: string): number | undefined {
  const text = address.get(name);
  return text && /^\d{1,16}$/.test(text) ? Number(text) : undefined;
}

export function hiddenTypes(address: Address): string[] {
  return address.get("hide")?.split(",") ?? [];
}

export function shownTypes(address: Address, overview: Overview): EventType[] {
  const recorded = Object.keys(overview.info.events) as EventType[];
  return recorded.filter((type) => !hiddenTypes(address).includes(type));
}

/** The `type` of a request. Gaps cannot be hidden. */
export function typeList(types: readonly EventType[]): string {
  return [...new Set([...types, "gap"])].join(",");
}

/** A window in which an event is plain to see, with something of what is around it. */
export function windowAround(timeNs: number, durationNs: number): Changes {
  const marginNs = Math.max(durationNs * 1.5, 25e3);
  return {
    start: Math.round(Math.max(0, timeNs - marginNs)),
    end: Math.round(timeNs + durationNs + marginNs),
  };
}

export function showOnTimeline(event: TraceEvent): void {
  go({
    view: "timeline",
    event: event.id,
    span: undefined,
    ...windowAround(event.time_ns, event.duration_ns),
  });
}
