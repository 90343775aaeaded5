// How long each frame took, over the time of the run. A click selects one in every view.
import type { JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import type { FrameBar, FrameTimes } from "../api/zone_types";
import { stripTimeOf } from "../activity/RangeStrip";
import { type Address, go } from "../state/address";
import { FrameContext, selectFrame, spanOfFrame, stepToFrame } from "../state/frame";
import { useKeys } from "../state/keys";
import { Lens } from "../state/lens";
import { pageOf } from "../state/pages";
import { type Span, pausesOf, spanOf } from "../state/query";
import { PROCESS_FILTERS } from "../state/ranks";
import { askEvents } from "../state/trace";
import { xOf } from "../timeline/scene";
import { SHORTEST_NS } from "../timeline/window";
import { count, duration, moment } from "../ui/format";
import { type Point, keepFocus } from "../ui/Popover";
import { DarkContext } from "../ui/theme";
import { Tooltip } from "../ui/Tooltip";
import { prepareCanvas, useViewport } from "../ui/viewport";
import {
  type FrameScene,
  SIXTY_HZ_NS,
  barAt,
  ceilingOf,
  drawFrames,
  heightOf,
  slowestOf,
} from "./draw_frames";

const HEIGHT = 72;
const BAR_PIXELS = 2;
const LABEL_HEIGHT = 12;

export function describeBar(bar: FrameBar, data: FrameTimes): JSX.Element {
  const [, , frames, meanNs, number, startNs, slowestNs] = bar;
  return (
    <>
      <b class="name">
        Frame {count(number)}: {duration(slowestNs)}
      </b>
      <p class="muted">
        {data.median_ns > 0 && `${(slowestNs / data.median_ns).toFixed(1)}× the median, `}
        at {moment(startNs, 1e6)} s
      </p>
      {frames > 1 && (
        <p class="muted">
          The slowest of {count(frames)} here, whose mean is {duration(meanNs)}
        </p>
      )}
    </>
  );
}

/** A label that would run into an earlier one moves to the far end. */
function Guides({ data }: { data: FrameTimes }): JSX.Element {
  const ceilingNs = ceilingOf(data);
  const guides = [
    { kind: "median", timeNs: data.median_ns, words: `median ${duration(data.median_ns)}` },
    { kind: "budget", timeNs: SIXTY_HZ_NS, words: "16.7 ms" },
    { kind: "ceiling", timeNs: ceilingNs, words: duration(ceilingNs) },
  ]
    .filter((guide) => guide.timeNs <= ceilingNs)
    .map((guide) => ({ ...guide, y: heightOf(guide.timeNs, ceilingNs, HEIGHT) }));
  return (
    <>
      {guides.map(({ kind, words, y }, index) => (
        <div key={kind} class={`guide ${kind}`} style={{ bottom: `${y}px` }}>
          <span
            class={
              guides.slice(0, index).some((other) => Math.abs(other.y - y) < LABEL_HEIGHT)
                ? "crowded"
                : undefined
            }
          >
            {words}
          </span>
        </div>
      ))}
    </>
  );
}

function Bars(scene: FrameScene): JSX.Element {
  const { data, shown, width } = scene;
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = useContext(DarkContext);
  const [pointer, setPointer] = useState<Point | undefined>(undefined);
  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, width, HEIGHT);
    if (context) drawFrames(context, scene);
  }, [data, shown.startNs, shown.endNs, width, isDark]);
  const barUnder = (at: Point): FrameBar | undefined =>
    barAt(scene, at.x - (canvas.current?.getBoundingClientRect().left ?? 0));
  const hovered = pointer && barUnder(pointer);
  return (
    <>
      <canvas
        ref={canvas}
        class={hovered ? "pointing" : ""}
        onPointerMove={(event) => {
          setPointer({ x: event.x, y: event.y });
        }}
        onPointerLeave={() => {
          setPointer(undefined);
        }}
        onClick={(event) => {
          const bar = barUnder(event);
          if (bar) selectFrame(slowestOf(bar));
        }}
      />
      {pointer && hovered && <Tooltip at={pointer}>{describeBar(hovered, data)}</Tooltip>}
    </>
  );
}

const STEPS = [
  ["previous", "‹", "Previous frame ([)"],
  ["next", "›", "Next frame (])"],
  ["slowest", "Slowest", "Slowest frame (S)"],
] as const;

function Steps(): JSX.Element {
  useKeys({
    nextFrame(event) {
      stepToFrame(event.key === "[" ? "previous" : "next");
    },
    slowestFrame() {
      stepToFrame("slowest");
    },
  });
  return (
    <div class="steps">
      {STEPS.map(([which, text, title]) => (
        <button
          type="button"
          key={which}
          class={which === "slowest" ? "link" : undefined}
          title={title}
          aria-label={title}
          onMouseDown={keepFocus}
          onClick={() => {
            stepToFrame(which);
          }}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function FrameStrip(props: { address: Address; overview: Overview }): JSX.Element {
  const { address, overview } = props;
  const { ref, width } = useViewport();
  const frame = spanOfFrame(useContext(FrameContext));
  const { shown, wholeNs } = stripTimeOf(address, overview);
  const lens = new Lens(address, overview.end_ns, SHORTEST_NS);
  const question = {
    start: Math.floor(shown.startNs),
    end: Math.ceil(shown.endNs),
    pixels: Math.ceil(width / BAR_PIXELS),
  };
  const { data, status } = useAnswer(
    "frame-times",
    width ? askEvents(address, question, ["run", ...PROCESS_FILTERS]) : null,
  );
  const mark = (kind: string, span: Span | undefined): JSX.Element | undefined => {
    if (!span || span.endNs < shown.startNs || span.startNs > shown.endNs) return undefined;
    const left = Math.max(0, xOf({ shown, width }, span.startNs));
    const right = Math.min(width, xOf({ shown, width }, span.endNs));
    return <div class={`mark ${kind}`} style={{ left: `${left}px`, width: `${right - left}px` }} />;
  };
  return (
    <section class="frame-strip" aria-label="Frame times" {...status}>
      <header>
        <b>Frame time</b>
        <span class="muted">{data && count(data.count, "frame")}</span>
        {data && data.processes > 1 && (
          <span
            class="muted"
            title="They share the chart and its median. Choose a process to part them."
          >
            of {count(data.processes, "process")}
          </span>
        )}
        {shown.endNs - shown.startNs < wholeNs && (
          <button
            type="button"
            class="link"
            onMouseDown={keepFocus}
            onClick={() => {
              go({ "window-from": undefined, "window-to": undefined });
            }}
          >
            Show all
          </button>
        )}
        <Steps />
      </header>
      <div ref={ref} class="frame-chart" style={{ height: `${HEIGHT}px` }}>
        {pausesOf(overview).map((pause) => mark("pause", pause))}
        {mark("chosen", frame ?? spanOf(address, "from", "to", wholeNs))}
        {pageOf(address)?.name === "timeline" &&
          lens.length < lens.whole &&
          mark("window", { startNs: lens.start, endNs: lens.start + lens.length })}
        {data && <Bars data={data} shown={shown} width={width} height={HEIGHT} />}
        {!!data?.count && <Guides data={data} />}
      </div>
    </section>
  );
}
