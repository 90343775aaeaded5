// The selected frame. It stands in for the time range, so the address has one or the other.
import { createContext } from "preact";
import { asApiError, get } from "../api/client";
import type { Lap } from "../api/zone_types";
import { showError, showToast } from "../ui/Toasts";
import { type Address, currentAddress, go } from "./address";
import type { Span } from "./query";
import { PROCESS_FILTERS } from "./ranks";
import { askEvents, numberIn } from "./trace";

const MARGIN = 0.15;

export const FrameContext = createContext<Lap | undefined>(undefined);

export function spanOfFrame(frame: Lap | undefined): Span | undefined {
  return frame && { startNs: frame.start_ns, endNs: frame.start_ns + frame.duration_ns };
}

/** The same query, for what tells a time range by `from` and `to` alone. */
export function withFrameAsRange(address: Address, frame: Lap | undefined): Address {
  const span = spanOfFrame(frame);
  if (!span) return address;
  const [from, to] = [span.startNs, span.endNs].map((timeNs) => (timeNs / 1e9).toFixed(9));
  return address.with({ frame: undefined, from, to });
}

export function askFrame(address: Address): string {
  return askEvents(address, { number: numberIn(address, "frame") }, PROCESS_FILTERS);
}

/** It also moves the timeline's window there. */
export function selectFrame(frame: Lap, view = currentAddress().get("view")): void {
  go({
    view,
    frame: frame.number,
    from: undefined,
    to: undefined,
    start: Math.round(Math.max(0, frame.start_ns - MARGIN * frame.duration_ns)),
    end: Math.round(frame.start_ns + (1 + MARGIN) * frame.duration_ns),
  });
}

let queue = Promise.resolve();

/** Each step starts from where the last one led, however fast they come. */
export function stepToFrame(which: "previous" | "next" | "slowest"): void {
  queue = queue
    .then(async () => {
      const frame = (await get("frame", askFrame(currentAddress())))[which];
      if (frame) selectFrame(frame);
      else showToast(`There is no ${which} frame.`);
    })
    .catch((error: unknown) => {
      showError(asApiError(error));
    });
}
