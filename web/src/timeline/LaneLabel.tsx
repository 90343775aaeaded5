import type { JSX } from "preact";
import type { Lane } from "../api/trace_types";
import { go } from "../state/address";
import { andWhereabouts } from "../state/ranks";
import { isTrace } from "../state/recording";
import { classes, count, duration } from "../ui/format";

export const USUAL_LEVELS = 12;
export const MOST_LEVELS = 768;

/** `depth` is that of its deepest zone, which may not show. */
export function LaneLabel(props: { lane: Lane; byCpu: boolean; depth: number }): JSX.Element {
  const { lane, byCpu, depth } = props;
  const levels = lane.zones.length;
  return (
    <div
      class={classes("lane-label", { "with-zones": depth > 0 })}
      title={
        byCpu
          ? undefined
          : `${lane.name} (${lane.id}) in ${lane.process} (${lane.pid})${andWhereabouts(lane)}`
      }
    >
      <b class="cut">{byCpu ? `CPU ${lane.id}` : lane.name}</b>
      {isTrace() && (
        <span class="muted number" title="On a CPU in the whole run">
          {duration(lane.running_ns)}
        </span>
      )}
      {byCpu && lane.host && <span class="muted cut">on {lane.host}</span>}
      {!byCpu && (
        <span class="muted cut">
          {lane.id}
          {lane.id !== lane.pid && ` in ${lane.process}`}
          {andWhereabouts(lane)}
        </span>
      )}
      {depth > levels && (
        <button
          type="button"
          class="link"
          disabled={levels >= MOST_LEVELS}
          onClick={() => {
            go({ levels: Math.min(MOST_LEVELS, 4 * levels) });
          }}
        >
          {count(depth - levels, "deeper level")}
        </button>
      )}
    </div>
  );
}
