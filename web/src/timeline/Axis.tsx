// Where the timeline's window is: the time axis above the lanes, and the button that makes it the range.
import type { JSX } from "preact";
import { go } from "../state/address";
import { useKeys } from "../state/keys";
import type { Lens } from "../state/lens";
import { type Span, timeText } from "../state/query";
import { duration } from "../ui/format";
import { keepFocus } from "../ui/Popover";
import { ticksOf } from "../ui/ticks";
import { drag } from "../ui/viewport";
import { TICK_PIXELS } from "./draw";
import { CHARACTER } from "./draw_track";
import { xOf } from "./scene";
import { SHORTEST_NS, lengthOf } from "./window";

/** Dragging it pans. */
export function Ruler(props: { shown: Span; width: number; lens: Lens }): JSX.Element {
  const { shown, width, lens } = props;
  // A label that the edge cut would pass for another time.
  const labelled = ticksOf(shown, width, TICK_PIXELS).filter(
    ({ timeNs, label }) => xOf(props, timeNs) + (label.length + 1) * CHARACTER <= width,
  );
  return (
    <div class="time-axis">
      <output title="The time in view">{duration(lengthOf(shown))} in view</output>
      <div
        style={{ width: `${width}px` }}
        onPointerDown={(down) => {
          drag(down, (event) => {
            lens.pan((down.x - event.x) / width);
          });
        }}
      >
        {labelled.map(({ timeNs, label }) => (
          <span key={timeNs} style={{ left: `${Math.round(xOf(props, timeNs))}px` }}>
            {label}
          </span>
        ))}
      </div>
    </div>
  );
}

export function TakeRange({ shown }: { shown: Span }): JSX.Element {
  const takeRange = (): void => {
    go({
      from: timeText(shown.startNs),
      to: timeText(Math.max(shown.endNs, shown.startNs + 2 * SHORTEST_NS)),
      frame: undefined,
    });
  };
  useKeys({ takeRange });
  return (
    <button
      type="button"
      class="link"
      title="Narrow the other views to the time in view (R)"
      onMouseDown={keepFocus}
      onClick={takeRange}
    >
      Use as time range
    </button>
  );
}
