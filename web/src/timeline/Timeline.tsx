// A lane for each thread or CPU. It draws the last answer wherever the window has moved since.
import type { JSX } from "preact";
import { useContext, useLayoutEffect, useMemo } from "preact/hooks";
import type { Values } from "../api/client";
import type { Lane } from "../api/trace_types";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { type Address, amend } from "../state/address";
import { Lens } from "../state/lens";
import { pausesOf, spanOf } from "../state/query";
import { askEvents, numberIn, shownTypes, typeList } from "../state/trace";
import { Inspector } from "../trace/Inspector";
import { duration } from "../ui/format";
import { Failure, Message } from "../ui/Message";
import { Sliders } from "../ui/Sliders";
import { DarkContext } from "../ui/theme";
import { rowsIn, scrollToRow, useViewport } from "../ui/viewport";
import { Ruler, TakeRange } from "./Axis";
import { Controls, colouringOf, rowsOf } from "./Controls";
import { Legend } from "./Legend";
import { layoutOf } from "./scene";
import { Surface } from "./Surface";
import { useTimelineKeys } from "./use_timeline_keys";
import { SHORTEST_NS, questionOf } from "./window";

const LABEL_WIDTH = 176;
const LANE_STEP = 4; // lanes are asked for in such steps, so that a small scroll asks nothing
const MOST_LANES = 128;
const LANE_FILTERS = ["process", "thread", "cpu", "kind"];

function Label({ lane, byCpu }: { lane: Lane; byCpu: boolean }): JSX.Element {
  return (
    <div
      class="lane-label"
      title={byCpu ? undefined : `${lane.name} (${lane.id}) in ${lane.process} (${lane.pid})`}
    >
      <b class="cut">{byCpu ? `CPU ${lane.id}` : lane.name}</b>
      <span class="muted number" title="On a CPU in the whole run">
        {duration(lane.running_ns)}
      </span>
      {!byCpu && (
        <span class="muted cut">
          {lane.id}
          {lane.id !== lane.pid && ` in ${lane.process}`}
        </span>
      )}
    </div>
  );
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
  const types = shownTypes(address, overview);
  const layout = layoutOf(types.filter((type) => overview.info.events[type]));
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
  const [top, bottom] = rowsIn(viewport, layout.laneHeight, 1);
  const first = top - (top % LANE_STEP);
  const count = Math.min(MOST_LANES, Math.ceil((bottom - first) / LANE_STEP) * LANE_STEP);
  const question = { ...questionOf(shown, width), first, count, colour: colouringOf(address) };
  const { data, error, status } = useAnswer("timeline", viewport.width ? lanes(question) : null);
  const event = numberIn(address, "event");
  const located = useAnswer("locate", event === undefined ? null : lanes({ event }));
  const selected = located.isLoading ? undefined : located.data;
  const chosenLane = numberIn(address, "lane");
  const laneCount = data?.count ?? 0;
  useLayoutEffect(() => {
    if (selected?.lane !== undefined) amend({ lane: selected.lane });
  }, [selected]);
  useLayoutEffect(() => {
    if (chosenLane !== undefined) scrollToRow(viewport, chosenLane, layout.laneHeight);
  }, [chosenLane, laneCount]);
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
      range: spanOf(address, "from", "to", wholeNs),
      event,
      selected,
      showsArrows,
    }),
    [isDark, overview, address, selected],
  );
  const scene = useMemo(
    () =>
      data && { ...layout, data, shown, width, height: viewport.height, scrollTop: viewport.top },
    [data, address, width, viewport.height, viewport.top],
  );
  return (
    <>
      <div class="views timeline" style={{ "--label": `${LABEL_WIDTH}px` }} {...status}>
        <Controls address={address} overview={overview} />
        <Ruler shown={shown} width={width} lens={lens} />
        <div class="timeline-lanes" ref={viewport.ref} role="listbox" aria-label="Timeline">
          {error && <Failure error={error} />}
          {data?.count === 0 && (
            <Message icon="search" title="No thread ran within these filters" />
          )}
          {scene && laneCount > 0 && (
            <div
              style={{ height: `${Math.max(viewport.height, laneCount * layout.laneHeight)}px` }}
            >
              {scene.data.lanes.map((lane, offset) => {
                const index = scene.data.first + offset;
                return (
                  <div
                    key={index}
                    class="timeline-lane"
                    role="option"
                    aria-selected={index === chosenLane}
                    style={{
                      top: `${index * layout.laneHeight}px`,
                      height: `${layout.laneHeight}px`,
                    }}
                    onClick={() => {
                      amend({ lane: index, event: undefined });
                    }}
                  >
                    <Label lane={lane} byCpu={scene.data.by_cpu} />
                  </div>
                );
              })}
              <Surface scene={scene} extras={extras} lens={lens} />
            </div>
          )}
        </div>
        <Sliders lens={lens}>
          <TakeRange shown={shown} />
        </Sliders>
        {data && <Legend data={data} shown={shown} showsArrows={showsArrows} />}
      </div>
      <Inspector
        address={address}
        hint="Drag to zoom, or turn the wheel. Drag with Shift to pan. Click an event for its details and its stack."
      />
    </>
  );
}
