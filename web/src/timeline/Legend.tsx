// What the timeline's colours mean, and what it leaves out at this zoom.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { EventType, TimelineData } from "../api/trace_types";
import type { Span } from "../state/query";
import { isTrace } from "../state/recording";
import { count } from "../ui/format";
import { DarkContext } from "../ui/theme";
import { MOST_ARROWS, arrowsIn } from "./draw";
import { trackOf } from "./tracks";

const FAULT_NAMES = ["zero-fill", "copy-on-write", "cache hit", "page-in"];
const MOST_IN_LEGEND = 8;

export function Legend(props: {
  data: TimelineData;
  shown: Span;
  showsArrows: boolean;
  fadesZones: boolean;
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
  const words = [
    props.fadesZones && "The zone filter fades other zones here, and hides nothing.",
    levels.some((level) => level.crowds.length) &&
      "Close zones are merged: as high as their share of the time, in the colour of one of them.",
    isMerged &&
      isTrace() &&
      "Close events are merged: runs by their share of the time, in the colour of one; others as pale counts on a log scale.",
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
      </ul>
      <span class="cut" title={words}>
        {words}
      </span>
    </div>
  );
}
