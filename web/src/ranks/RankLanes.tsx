// A lane for each rank, or for each host where there are no ranks. Only those in view are asked for.
import type { JSX } from "preact";
import { useCallback, useContext } from "preact/hooks";
import type { RankLane, RankTimeline } from "../api/rank_types";
import type { Answer } from "../api/use_answer";
import type { Lens } from "../state/lens";
import { toggleFilter } from "../state/ranks";
import { classes, count, duration, moment } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { keepFocus } from "../ui/Popover";
import { DarkContext } from "../ui/theme";
import type { Viewport } from "../ui/viewport";
import { type Frame, type Hit, LANE_HEIGHT, drawLanes, hitAt } from "./draw";
import { EffortKeys } from "./efforts";

// The half shows that there are more.
const MOST_IN_VIEW = 12.5;

const titleOf = (lane: RankLane): string =>
  lane.rank === undefined ? lane.host : `Rank ${lane.rank}`;

function Details({ hit, data }: { hit: Hit; data: RankTimeline }): JSX.Element {
  const { lane, cells, stretch } = hit;
  const call = data.calls[stretch?.[2] ?? cells?.[2] ?? 0];
  return (
    <>
      <b>{call ?? titleOf(lane)}</b>
      {stretch && ` for about ${duration(stretch[1])}`}
      <p class="muted">
        {call && `${titleOf(lane)} `}
        {lane.rank !== undefined && `on ${lane.host} `}
        {stretch ? "from" : "at"} {moment(stretch?.[0] ?? hit.timeNs, data.period_ns || 1000)} s
      </p>
      {cells && <EffortKeys parts={cells.slice(3)} />}
      {!cells && <p>No sample here</p>}
      {stretch && (
        <p class="muted">
          {!data.sees_waits && `${count(Math.round(stretch[3] / data.period_ns), "sample")}. `}
          It may be several calls.
        </p>
      )}
    </>
  );
}

function Label(props: { lane: RankLane; place: number; chosen?: number }): JSX.Element {
  const { lane, chosen } = props;
  const isChosen = chosen !== undefined && chosen === lane.rank;
  return (
    <button
      type="button"
      class={classes("rank-label", { unchosen: chosen !== undefined && !isChosen })}
      style={{ top: `${props.place * LANE_HEIGHT}px`, height: `${LANE_HEIGHT}px` }}
      aria-pressed={isChosen}
      title={`${count(lane.threads, "thread")} on ${lane.host}. ${isChosen ? "Clear this filter" : "Narrow every view to it"}`}
      onMouseDown={keepFocus}
      onClick={() => {
        toggleFilter(lane);
      }}
    >
      <b class={lane.rank === undefined ? "cut" : ""}>{titleOf(lane)}</b>
      <span class="cut muted">{lane.rank !== undefined && lane.host}</span>
      <span class="number muted" title="Compute in the whole run">
        {duration(lane.total[0] ?? 0)}
      </span>
    </button>
  );
}

export function RankLanes(props: {
  answer: Answer<RankTimeline>;
  viewport: Viewport;
  frame: Frame;
  lens: Lens;
  chosen?: number;
}): JSX.Element | null {
  const { viewport, frame, chosen } = props;
  const { data } = props.answer;
  const isDark = useContext(DarkContext);
  const scene = data && { ...frame, data, chosen, scrollTop: viewport.top };
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      if (scene) drawLanes(context, scene);
    },
    [data, frame, chosen, viewport.top, isDark],
  );
  const height = Math.min(MOST_IN_VIEW, data?.count ?? 0) * LANE_HEIGHT;
  return (
    <div ref={viewport.ref} class="rank-lanes" style={{ height: `${height}px` }}>
      {scene && (
        <div style={{ height: `${scene.data.count * LANE_HEIGHT}px` }}>
          {scene.data.lanes.map((lane, offset) => (
            <Label
              key={lane.rank ?? lane.host}
              lane={lane}
              place={scene.data.first + offset}
              chosen={chosen}
            />
          ))}
          <LensCanvas
            lens={props.lens}
            width={frame.width}
            height={height}
            draw={draw}
            hitAt={({ x, y }) => hitAt(scene, x, y)}
            describeHit={(hit) => <Details hit={hit} data={scene.data} />}
            describeLength={duration}
            onClick={(hit) => {
              if (hit) toggleFilter(hit.lane);
            }}
          />
        </div>
      )}
    </div>
  );
}

/** The lanes to ask for: those in view and a few more, in steps, so that a small scroll asks nothing. */
export function lanesWanted(viewport: Viewport): { first: number; count: number } {
  const step = 8;
  const top = Math.max(0, Math.floor(viewport.top / LANE_HEIGHT) - step / 2);
  return { first: top - (top % step), count: Math.floor(MOST_IN_VIEW) + 2 * step };
}
