// All that is known of the zone that is selected on the timeline.
import type { JSX } from "preact";
import type { ZoneSpan } from "../api/zone_types";
import { type Changes, go } from "../state/address";
import { timeText } from "../state/query";
import { andWhereabouts, taskKey } from "../state/ranks";
import { lastedOf } from "../timeline/draw_zones";
import { type Fact, Facts } from "../ui/Facts";
import { duration, moment, place } from "../ui/format";

export const UNFINISHED =
  "Its start or its end was not seen. It is cut where recording began, or where the zone around it ended, recording paused, or its thread was last seen.";

export function ZoneDetails({ zone }: { zone: ZoneSpan }): JSX.Element {
  const facts: Fact[] = [
    ["Start", `${moment(zone.start_ns, 1)} s`],
    ["Duration", lastedOf(zone.duration_ns, zone.unfinished)],
    ["Self", duration(zone.self_ns)],
    ["Depth", String(zone.depth + 1)],
    ["Thread", `${zone.thread} (${zone.tid})${andWhereabouts(zone)}`],
    ["Marked at", place(zone.file, zone.line)],
    ["Unfinished", zone.unfinished && UNFINISHED],
  ];
  const range = {
    from: timeText(Math.floor(zone.start_ns / 1e3) * 1e3),
    to: timeText(Math.floor((zone.start_ns + zone.duration_ns) / 1e3 + 1) * 1e3),
    frame: undefined,
  };
  const button = (title: string, more: Changes): JSX.Element => (
    <button
      type="button"
      onClick={() => {
        go({ view: "heavy", zone: zone.name, "no-zone": undefined, ...more });
      }}
    >
      {title}
    </button>
  );
  return (
    <header>
      <h2>
        {zone.name} <span class="muted">zone</span>
      </h2>
      <Facts facts={facts} />
      <div class="buttons">
        {button("Profile this one", { ...range, thread: taskKey(zone.tid, zone) })}
        {button("All of this name", {})}
      </div>
    </header>
  );
}
