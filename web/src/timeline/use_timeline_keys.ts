// What the keys do on the timeline.
import { asApiError, get } from "../api/client";
import type { Location } from "../api/trace_types";
import { amend, currentAddress, go } from "../state/address";
import { stepOf, useKeys } from "../state/keys";
import { type Lens, useLensKeys } from "../state/lens";
import { numberIn, windowAround } from "../state/trace";
import { showError, showToast } from "../ui/Toasts";

interface Setting {
  lens: Lens;
  laneCount: number;
  pageLanes: number;
  /** Where the selected event is. */
  selected?: Location;
  /** The parameters of `locate`. */
  locating: (values: Record<string, number | undefined>) => string;
}

let queue = Promise.resolve();

async function step(goesBack: boolean, { lens, locating }: Setting): Promise<void> {
  const address = currentAddress();
  const shown = lens.latest();
  const question = {
    event: numberIn(address, "event"),
    lane: numberIn(address, "lane") ?? 0,
    time: shown.start + (goesBack ? shown.length : 0),
    back: Number(goesBack),
  };
  const { event, lane, time_ns: timeNs } = await get("locate", locating(question));
  if (timeNs === undefined) {
    showToast(`This row has no ${goesBack ? "earlier" : "later"} event.`);
    return;
  }
  amend({ event, lane, span: undefined, ...shown.revealing(timeNs) });
}

export function useTimelineKeys(setting: Setting): void {
  const { selected } = setting;
  useLensKeys(setting.lens, selected?.time_ns);
  const moveLane = (event: KeyboardEvent): void => {
    const from = numberIn(currentAddress(), "lane") ?? -1;
    amend({
      lane: stepOf(event, from, setting.laneCount, setting.pageLanes),
      event: undefined,
      span: undefined,
    });
  };
  useKeys({
    vertical: moveLane,
    page: moveLane,
    fitEvent() {
      if (selected?.time_ns !== undefined)
        go(windowAround(selected.time_ns, selected.duration_ns ?? 0));
    },
    nextEvent(event) {
      queue = queue
        .then(() => step(event.key === "N", setting))
        .catch((error: unknown) => {
          showError(asApiError(error));
        });
    },
  });
}
