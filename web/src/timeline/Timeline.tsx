// A lane for each thread or CPU. It draws the last answer wherever the window has moved since.
import type { JSX } from "preact";
import { useContext, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Values } from "../api/client";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { Charts } from "../counters/Charts";
import { type Address, amend } from "../state/address";
import { FrameContext, spanOfFrame } from "../state/frame";
import { Lens } from "../state/lens";
import { counterFilters } from "../state/pages";
import { pausesOf, spanOf } from "../state/query";
import { PROCESS_FILTERS } from "../state/ranks";
import { counterLanes, hasZones, isTrace } from "../state/recording";
import { askEvents, numberIn, shownTypes, typeList } from "../state/trace";
import { Inspector } from "../trace/Inspector";
import { Failure, Message } from "../ui/Message";
import { clamp } from "../ui/numbers";
import { Sliders } from "../ui/Sliders";
import { DarkContext } from "../ui/theme";
import { useViewport } from "../ui/viewport";
import { Ruler, TakeRange } from "./Axis";
import { Controls, colouringOf, rowsOf } from "./Controls";
import { PLOT_HEIGHT } from "./draw_plot";
import { FrameRow } from "./FrameRow";
import { LaneStack } from "./lane_stack";
import { LaneLabel, MOST_LEVELS, USUAL_LEVELS } from "./LaneLabel";
import { Legend } from "./Legend";
import { Plots } from "./Plots";
import { layoutOf } from "./scene";
import { Surface } from "./Surface";
import { trackOf } from "./tracks";
import { useTimelineKeys } from "./use_timeline_keys";
import { SHORTEST_NS, questionOf } from "./window";

const LABEL_WIDTH = 176;
const LANE_STEP = 4; // lanes are asked for in such steps, so that a small scroll asks nothing
const MOST_LANES = 128;
const LANE_FILTERS = ["run", ...PROCESS_FILTERS, "thread", "cpu", "kind"];

// Counters that cannot follow the lanes' filters would pass for those of the lanes.
function hasTracks(address: Address): boolean {
  const followed = counterFilters();
  return !!counterLanes() && address.only(LANE_FILTERS).every(([name]) => followed.includes(name));
}

export function Timeline({
  address,
  overview,
}: {
  address: Address;
  overview: Overview;
}): JSX.Element {
  const viewport = useViewport();
  const isDark = useContext(DarkContext);
  const width = Math.max(1, viewport.width - LABEL_WIDTH);
  const wholeNs = Math.max(overview.end_ns, SHORTEST_NS);
  const lens = new Lens(address, wholeNs, SHORTEST_NS);
  const shown = { startNs: lens.start, endNs: lens.start + lens.length };
  const types = shownTypes(address, overview).filter(trackOf);
  const layout = layoutOf(
    types.filter((type) => overview.info.events[type]),
    hasZones(),
  );
  const levels = clamp(numberIn(address, "levels") ?? USUAL_LEVELS, 1, MOST_LEVELS);
  // Which lanes to ask for depends on their heights, which only an answer tells.
  const [depths, setDepths] = useState<number[]>([]);
  const stack = useMemo(
    () => new LaneStack(layout.laneHeight, depths, levels),
    [layout.laneHeight, depths, levels],
  );
  const lanes = (values: Values): string =>
    askEvents(
      address,
      {
        by: rowsOf(address),
        order: address.choice("order", ["id", "busiest"]),
        type: typeList(types),
        ...values,
      },
      LANE_FILTERS,
    );
  const top = Math.max(0, stack.laneAt(viewport.top) - 1);
  const bottom = stack.laneAt(viewport.top + viewport.height) + 2;
  const first = top - (top % LANE_STEP);
  const count = Math.min(MOST_LANES, Math.ceil((bottom - first) / LANE_STEP) * LANE_STEP);
  const question = {
    ...questionOf(shown, width),
    first,
    count,
    levels,
    colour: colouringOf(address),
  };
  const { data, error, status } = useAnswer("timeline", viewport.width ? lanes(question) : null);
  useLayoutEffect(() => {
    if (data && data.depths.join() !== depths.join()) setDepths(data.depths);
  }, [data]);
  const frames = useAnswer(
    "frame-times",
    overview.zones.frames && viewport.width
      ? askEvents(address, questionOf(shown, width), ["run", ...PROCESS_FILTERS])
      : null,
  );
  const frame = useContext(FrameContext);
  const event = numberIn(address, "event");
  const located = useAnswer("locate", event === undefined ? null : lanes({ event }));
  const selected = located.isLoading ? undefined : located.data;
  const chosenLane = numberIn(address, "lane");
  const laneCount = data?.count ?? 0;
  useLayoutEffect(() => {
    if (selected?.lane !== undefined) amend({ lane: selected.lane });
  }, [selected]);
  useLayoutEffect(() => {
    if (chosenLane !== undefined) stack.reveal(viewport, chosenLane);
  }, [chosenLane, laneCount, depths]);
  useTimelineKeys({
    lens,
    laneCount,
    pageLanes: Math.max(1, bottom - top - 3),
    selected,
    locating: lanes,
  });

  const showsArrows = address.get("arrows") !== "0";
  const extras = useMemo(
    () => ({
      isDark,
      pauses: pausesOf(overview),
      names: overview.zones.names,
      chosen: address.all("zone"),
      span: numberIn(address, "span"),
      frames: frames.data,
      range: spanOfFrame(frame) ?? spanOf(address, "from", "to", wholeNs),
      event,
      selected,
      showsArrows,
    }),
    [isDark, overview, address, selected, frame, frames.data],
  );
  const scene = useMemo(
    () =>
      data && {
        ...layout,
        data,
        stack,
        shown,
        width,
        height: viewport.height,
        scrollTop: viewport.top,
      },
    [data, stack, address, width, viewport.height, viewport.top],
  );
  return (
    <>
      <div class="views timeline" style={{ "--label": `${LABEL_WIDTH}px` }} {...status}>
        {isTrace() && <Controls address={address} overview={overview} />}
        <Ruler shown={shown} width={width} lens={lens} />
        {frames.data && <FrameRow data={frames.data} shown={shown} width={width} lens={lens} />}
        <div class="timeline-lanes" ref={viewport.ref} role="listbox" aria-label="Timeline">
          {error && <Failure error={error} />}
          {data?.count === 0 && (
            <Message
              icon="search"
              title={
                isTrace()
                  ? "No thread ran within these filters"
                  : "There are no zones or samples to show"
              }
            />
          )}
          {scene && laneCount > 0 && (
            <div style={{ height: `${Math.max(viewport.height, stack.topOf(laneCount))}px` }}>
              {scene.data.lanes.map((lane, offset) => {
                const index = scene.data.first + offset;
                return (
                  <div
                    key={index}
                    class="timeline-lane"
                    role="option"
                    aria-selected={index === chosenLane}
                    style={{
                      top: `${stack.topOf(index)}px`,
                      height: `${stack.heightOf(index)}px`,
                    }}
                    onClick={() => {
                      amend({ lane: index, event: undefined, span: undefined });
                    }}
                  >
                    <LaneLabel
                      lane={lane}
                      byCpu={scene.data.by_cpu}
                      depth={scene.data.depths[index] ?? 0}
                    />
                  </div>
                );
              })}
              <Surface scene={scene} extras={extras} lens={lens} />
            </div>
          )}
        </div>
        {overview.zones.values > 0 && viewport.width > 0 && (
          <Plots address={address} pauses={extras.pauses} shown={shown} width={width} lens={lens} />
        )}
        {hasTracks(address) && viewport.width > 0 && (
          <Charts
            {...{ address, shown, width, lens }}
            filters={counterFilters().filter((name) => LANE_FILTERS.includes(name))}
            height={PLOT_HEIGHT}
          />
        )}
        <Sliders lens={lens}>
          <TakeRange shown={shown} />
        </Sliders>
        {data && (
          <Legend
            data={data}
            shown={shown}
            showsArrows={showsArrows}
            fadesZones={extras.chosen.length > 0}
            zoneNames={overview.zones.names}
          />
        )}
      </div>
      <Inspector
        address={address}
        hint={[
          "Drag to zoom, or turn the wheel. Drag with Shift to pan.",
          layout.tracks.length > 0 && "Click an event for its details and its stack.",
          overview.zones.count > 0 && "Click a zone for its details, or twice to zoom to it.",
        ]
          .filter(Boolean)
          .join(" ")}
      />
    </>
  );
}
