// What the timeline's colours mean, and what it leaves out at this zoom.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { EventType, TimelineData } from "../api/trace_types";
import type { ZoneLevel } from "../api/zone_types";
import type { Span } from "../state/query";
import { isTrace } from "../state/recording";
import { count } from "../ui/format";
import { DarkContext } from "../ui/theme";
import { zoneFill } from "../zones/colours";
import { MOST_ARROWS, arrowsIn } from "./draw";
import { trackOf } from "./tracks";

const FAULT_NAMES = ["zero-fill", "copy-on-write", "cache hit", "page-in"];
const MOST_IN_LEGEND = 8;
const MOST_ZONES_IN_LEGEND = 5;

/** The numbers of the names that are drawn, those with the most time first. */
function zonesIn(levels: readonly ZoneLevel[]): number[] {
  const times = new Map<number, number>();
  const add = (name: number, timeNs: number): void => {
    times.set(name, (times.get(name) ?? 0) + timeNs);
  };
  for (const level of levels) {
    for (const [, durationNs, name] of level.spans) add(name, durationNs);
    for (let at = 0; at < level.crowds.length; at += 4)
      add(level.crowds[at + 3] ?? 0, ((level.crowds[at + 2] ?? 0) * level.cell_ns) / 100);
  }
  return [...times].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

export function Legend(props: {
  data: TimelineData;
  shown: Span;
  showsArrows: boolean;
  fadesZones: boolean;
  zoneNames: readonly (string | null)[];
}): JSX.Element {
  const { data } = props;
  const colours = { isDark: useContext(DarkContext), colouring: data.colour };
  const shades = data.legend.toSorted((a, b) => a.shade - b.shade).slice(0, MOST_IN_LEGEND);
  const entry = (type: string, shade: number, name: string): JSX.Element => (
    <li key={name}>
      <span class={`key ${type}`} style={{ background: trackOf(type)?.colour(shade, colours) }} />
      {name}
    </li>
  );
  const has = (type: EventType): boolean => data.lanes.some((lane) => lane.tracks[type]);
  const hidesArrows =
    data.wakeup_count > data.wakeups.length || arrowsIn(props).length > MOST_ARROWS;
  const isMerged = data.lanes.some((lane) =>
    Object.values(lane.tracks).some((track) => track.crowds.length),
  );
  const levels = data.lanes.flatMap((lane) => lane.zones);
  const zones = zonesIn(levels);
  const words = [
    props.fadesZones && "The zone filter fades other zones here, and hides nothing.",
    levels.some((level) => level.crowds.length) &&
      "Close zones are merged: as high as their share of the time, in the colour of one of them.",
    isMerged &&
      isTrace() &&
      "Close events are merged: runs by their share of the time, in the colour of one; others as pale counts on a log scale.",
    isMerged && !isTrace() && "Pale ticks are several samples.",
    props.showsArrows && hidesArrows && "Zoom in for wake-ups.",
  ]
    .filter(Boolean)
    .join(" ");
  return (
    <div class="legend">
      <ul aria-label="Legend">
        {data.colour === "reason" && shades.length > 0 && <li>Runs that end as:</li>}
        {shades.map(({ shade, name }) => entry("run", shade, name))}
        {data.shade_count > shades.length && (
          <li>and {count(data.shade_count - shades.length)} more</li>
        )}
        {isTrace() && !data.by_cpu && [entry("wait", 0, "waiting"), entry("wait", 4, "ready")]}
        {!isTrace() && has("sample") && entry("sample", 0, "sample")}
        {levels.some((level) => level.spans.some((zone) => zone[5])) && (
          <li>
            <span class="key unfinished" />
            unfinished zone
          </li>
        )}
        {has("syscall") && entry("syscall", 1, "failed call")}
        {has("fault") && FAULT_NAMES.map((name, kind) => entry("fault", kind + 1, name))}
        {data.lanes.some((lane) => lane.born) && <li>▸ birth</li>}
        {data.lanes.some((lane) => lane.dies) && <li>▪ death</li>}
        {zones
          .slice(0, MOST_ZONES_IN_LEGEND)
          .sort((a, b) => a - b)
          .map((name) => (
            <li key={name} class="zone">
              <span
                class="key"
                style={{ background: zoneFill(props.zoneNames, name, colours.isDark) }}
              />
              <span class="cut">{props.zoneNames[name]}</span>
            </li>
          ))}
        {zones.length > MOST_ZONES_IN_LEGEND && (
          <li>and {count(zones.length - MOST_ZONES_IN_LEGEND)} more</li>
        )}
      </ul>
      <span class="cut" title={words}>
        {words}
      </span>
    </div>
  );
}
