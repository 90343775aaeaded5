// The canvas of heap size over time, with its highest point and the values under the pointer.
import type { JSX } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { xOf } from "../timeline/scene";
import { classes, duration, moment, share, size } from "../ui/format";
import { sum } from "../ui/numbers";
import type { Point } from "../ui/Popover";
import { DarkContext } from "../ui/theme";
import { Tooltip } from "../ui/Tooltip";
import { prepareCanvas } from "../ui/viewport";
import { fillsOf } from "./colours";
import { type Plot, drawLayers, drawSizes, hitAt } from "./draw_memory";
import { SiteName } from "./SiteList";

export interface Hover {
  at: Point;
  bin: number;
  layer?: number;
}

interface Props {
  plot: Plot;
  colours: string[];
  /** What the highest point is called. With it come a scale and the sites. */
  topTitle?: string;
  hover?: Hover;
  onHover: (hover?: Hover) => void;
}

function TopMark({ plot, title }: { plot: Plot; title: string }): JSX.Element {
  const { data } = plot;
  const timeNs = data.moments_ns[data.top] ?? 0;
  const x = Math.min(xOf(plot, timeNs), plot.width - 1);
  return (
    <div class={classes("top-mark", { flipped: x > plot.width / 2 })} style={{ left: `${x}px` }}>
      <span>
        <b>
          {title} {size(sum(data.bytes[data.top]), data)}
        </b>{" "}
        at {duration(timeNs)}
      </span>
    </div>
  );
}

function Values({ plot, colours, topTitle, hover }: Props & { hover: Hover }): JSX.Element {
  const { data } = plot;
  const layers = data.bytes[hover.bin] ?? [];
  const own = layers[hover.layer ?? -1];
  return (
    <Tooltip at={hover.at}>
      <b>{size(sum(layers), data)}</b> live at {moment(data.moments_ns[hover.bin] ?? 0)} s
      <p class="muted">The most within this {duration(data.bin_ns)}</p>
      {topTitle && hover.layer !== undefined && own !== undefined && (
        <>
          <SiteName site={data.sites[hover.layer]} colour={colours[hover.layer]} />
          {size(own, data)} <span class="muted">{share(own, sum(layers))}</span>
        </>
      )}
    </Tooltip>
  );
}

export function MemoryPlot(props: Props): JSX.Element {
  const { plot, colours, topTitle, hover, onHover } = props;
  const { data, shown, width, height } = plot;
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = useContext(DarkContext);
  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, width, height);
    if (context) drawLayers(context, plot, fillsOf(colours));
    if (context && topTitle) drawSizes(context, plot);
  }, [data, shown.startNs, shown.endNs, width, height, isDark]);
  const hoveredNs = hover && data.start_ns + (hover.bin + 0.5) * data.bin_ns;
  return (
    <div class="plot">
      <canvas
        ref={canvas}
        onPointerMove={(event) => {
          const at = { x: event.x, y: event.y };
          onHover(event.buttons ? undefined : { at, ...hitAt(plot, event.offsetX, event.offsetY) });
        }}
        onPointerLeave={() => {
          onHover();
        }}
      />
      {topTitle && sum(data.bytes[data.top]) > 0 && <TopMark plot={plot} title={topTitle} />}
      {hoveredNs !== undefined && (
        <div class="hairline" style={{ left: `${xOf(plot, hoveredNs)}px` }} />
      )}
      {hover && <Values {...props} hover={hover} />}
    </div>
  );
}
