// A lane for each busy thread. Its name chooses that thread.
import type { JSX } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Activity, Task } from "../api/types";
import { go } from "../state/address";
import type { Span } from "../state/query";
import { andWhereabouts, taskKey, whereabouts } from "../state/ranks";
import { isTrace } from "../state/recording";
import { classes, count, share } from "../ui/format";
import { keepFocus } from "../ui/Popover";
import { DarkContext } from "../ui/theme";
import { type Viewport, prepareCanvas } from "../ui/viewport";
import { type Lane, drawLane, peakOf, scaled, sumOf } from "./draw";

interface Row {
  lane: Lane;
  title: string;
  task?: Task;
  height: number;
}

const LANE_GAP = 2;

function rowsOf(activity: Activity, cores: number): Row[] {
  const { lanes, others } = activity;
  const height = lanes.length > 1 ? 17 : 34;
  const peak = activity.event === null ? undefined : Math.max(1, ...lanes.map(peakOf));
  const rows: Row[] = lanes.map((task) => ({
    lane: { ...task, cores: 1, peak },
    title: task.name,
    task,
    height,
  }));
  if (lanes.length > 1)
    rows.unshift({
      lane: scaled(sumOf(activity), activity, cores),
      // A trace also knows of threads that only waited, which have no samples to draw.
      title: isTrace()
        ? (activity.event ?? "CPU samples")
        : `All ${count(lanes.length + others.threads, "thread")}`,
      height: 28,
    });
  if (others.threads)
    rows.push({
      lane: scaled(others, activity, cores),
      title: `${count(others.threads)} more`,
      height,
    });
  return rows;
}

interface Props {
  activity: Activity;
  span: Span;
  width: number;
  chosen: string[];
}

function LaneRow({ row, activity, span, width, chosen }: Props & { row: Row }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = useContext(DarkContext);
  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, width, row.height);
    if (context) drawLane(context, row.lane, activity, span, [width, row.height]);
  }, [row, activity, span.startNs, span.endNs, width, isDark]);
  const { task } = row;
  const isChosen =
    !!task &&
    [taskKey(task.id, task), String(task.id), task.name].some((key) => chosen.includes(key));
  const cores = count(row.lane.cores, "core");
  return (
    <div class={classes("lane", { unchosen: chosen.length > 0 && !isChosen, group: !task })}>
      <button
        type="button"
        tabIndex={-1}
        title={
          task
            ? `Only thread ${task.id} of ${task.process} (${task.pid})${andWhereabouts(task)}`
            : `A full lane is ${activity.event === null ? cores : `the busiest moment of ${activity.event}`}`
        }
        aria-pressed={isChosen}
        onMouseDown={keepFocus}
        onClick={() => {
          go({ thread: isChosen || !task ? undefined : taskKey(task.id, task) });
        }}
      >
        <span class="cut">
          {row.title} <span class="muted">{task && (whereabouts(task) || task.id)}</span>
        </span>
        <span class="number muted">
          {task ? share(task.samples, activity.samples) : activity.event === null && `0–${cores}`}
        </span>
      </button>
      <canvas ref={canvas} />
    </div>
  );
}

export function Lanes(props: Props & { viewport: Viewport; cores: number }): JSX.Element {
  const { activity, cores, viewport } = props;
  const rows = useMemo(() => rowsOf(activity, cores), [activity, cores]);
  const tops = rows.reduce((all, row) => [...all, (all.at(-1) ?? 0) + row.height + LANE_GAP], [0]);
  const first = Math.max(
    0,
    tops.findLastIndex((top) => top <= viewport.top),
  );
  const end = tops.findLastIndex((top) => top < viewport.top + viewport.height) + 1;
  return (
    <div style={{ height: `${tops.at(-1) ?? 0}px`, paddingTop: `${tops[first] ?? 0}px` }}>
      {rows.slice(first, end).map((row) => (
        <LaneRow key={row.task ? taskKey(row.task.id, row.task) : row.title} row={row} {...props} />
      ))}
    </div>
  );
}
