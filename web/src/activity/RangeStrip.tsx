// A strip over the time of the run. Dragging across it chooses the time range of every view.
import type { CSSProperties, ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Overview } from "../api/types";
import { type Address, type Changes, go } from "../state/address";
import { dispatch, useKeys } from "../state/keys";
import { type Span, pausesOf, spanOf, timeText } from "../state/query";
import { classes, duration } from "../ui/format";
import { clamp } from "../ui/numbers";
import { keepFocus } from "../ui/Popover";
import { ticksOf } from "../ui/ticks";
import { type Viewport, drag, useViewport } from "../ui/viewport";

const LABEL_WIDTH = 208;
const WIDEST_LABEL = 400;
const SMALLEST_DRAG = 3;
const EDGE_GRIP = 5;
const SHORTEST_NS = 2000;
const KEY_STEPS = 20;
const TICK_PIXELS = 90;

/** What the strip's content has to fill: a label, and beside it the time that shows. */
export interface Track {
  shown: Span;
  width: number;
  viewport: Viewport;
}

interface Props {
  address: Address;
  overview: Overview;
  label: string;
  isTall?: boolean;
  /** What else changes with the range. */
  alongWith?: (hasRange: boolean) => Changes;
  children: (track: Track) => ComponentChildren;
}

function slid(range: Span | undefined, shown: Span, event: KeyboardEvent): Span {
  const step = (shown.endNs - shown.startNs) / KEY_STEPS;
  if (!range) return { startNs: shown.startNs, endNs: shown.startNs + 2 * step };
  const wanted = event.key === "ArrowLeft" ? -step : step;
  const by = Math.min(wanted, shown.endNs - range.endNs);
  if (event.shiftKey)
    return { ...range, endNs: Math.max(range.endNs + by, range.startNs + step / 2) };
  const moved = Math.max(by, shown.startNs - range.startNs);
  return { startNs: range.startNs + moved, endNs: range.endNs + moved };
}

/** The time that all strips show. */
export function stripTimeOf(
  address: Address,
  overview: Overview,
): { shown: Span; wholeNs: number } {
  // The events of a recorder that was killed may go on past the time that it last noted.
  const wholeNs = Math.max(overview.info.elapsed_ns, overview.end_ns + 1, SHORTEST_NS);
  const zoomed = spanOf(address, "window-from", "window-to", wholeNs);
  const shown = zoomed && zoomed.endNs > zoomed.startNs ? zoomed : { startNs: 0, endNs: wholeNs };
  return { shown, wholeNs };
}

export function RangeStrip(props: Props): JSX.Element {
  const { address, overview, isTall } = props;
  const viewport = useViewport();
  const strip = useRef<HTMLElement>(null);
  const labelWidth = Math.round(
    Math.max(LABEL_WIDTH, isTall ? Math.min(WIDEST_LABEL, viewport.width * 0.3) : 0),
  );
  const width = Math.max(0, viewport.width - labelWidth);
  const { shown, wholeNs } = stripTimeOf(address, overview);
  const zoomed = address.only(["window-from", "window-to"]).length > 0;
  const [dragged, setDragged] = useState<Span | undefined>(undefined);
  const range = dragged ?? spanOf(address, "from", "to", wholeNs);
  const chooseRange = (span?: Span): void => {
    const kept = span && span.endNs - span.startNs >= SHORTEST_NS ? span : undefined;
    go({
      from: kept && timeText(kept.startNs),
      to: kept && timeText(kept.endNs),
      frame: undefined,
      ...props.alongWith?.(!!kept),
    });
  };

  const xOf = (timeNs: number): number =>
    clamp(((timeNs - shown.startNs) / (shown.endNs - shown.startNs)) * width, 0, width);
  const placed = (span: Span): CSSProperties => ({
    left: `${xOf(span.startNs)}px`,
    width: `${xOf(span.endNs) - xOf(span.startNs)}px`,
  });
  const press = (down: PointerEvent): void => {
    const left = (viewport.ref.current?.getBoundingClientRect().left ?? 0) + labelWidth;
    const x = down.clientX - left;
    if (x < 0 || x > width || (down.target instanceof Element && down.target.closest("button")))
      return;
    const timeAt = (event: PointerEvent): number =>
      shown.startNs + clamp((event.clientX - left) / width, 0, 1) * (shown.endNs - shown.startNs);
    // Gripping an edge of the range leaves the other in place.
    const grips = (timeNs: number): boolean => Math.abs(xOf(timeNs) - x) <= EDGE_GRIP;
    const anchorNs =
      range && grips(range.endNs)
        ? range.startNs
        : range && grips(range.startNs)
          ? range.endNs
          : timeAt(down);
    const spanTo = (event: PointerEvent): Span | undefined =>
      Math.abs(event.clientX - down.clientX) < SMALLEST_DRAG
        ? undefined
        : { startNs: Math.min(anchorNs, timeAt(event)), endNs: Math.max(anchorNs, timeAt(event)) };
    down.preventDefault();
    drag(
      down,
      (event) => {
        setDragged(spanTo(event));
      },
      (event) => {
        setDragged(undefined);
        chooseRange(spanTo(event));
      },
    );
  };
  const canZoomIn = !!range && (range.startNs !== shown.startNs || range.endNs !== shown.endNs);
  const zoom = (zoomsIn: boolean) => (): void => {
    const [from, to] = zoomsIn ? [address.get("from"), address.get("to")] : [];
    go({ "window-from": from, "window-to": to });
  };
  useKeys({ activity: () => strip.current?.focus(), zoomTime: zoom(canZoomIn) });
  return (
    <section
      ref={strip}
      class={classes("activity", { tall: isTall })}
      tabIndex={0}
      aria-label={props.label}
      style={{ "--label": `${labelWidth}px`, "--track": `${width}px` }}
      onPointerDown={press}
      onKeyDown={(event) => {
        dispatch(event, {
          slide() {
            chooseRange(slid(range, shown, event));
          },
          leave: () => strip.current?.blur(),
        });
      }}
    >
      <div class="ruler">
        <span class="zoom">
          {canZoomIn && !dragged && (
            <button
              type="button"
              class="link"
              title="(z)"
              onMouseDown={keepFocus}
              onClick={zoom(true)}
            >
              Zoom to range
            </button>
          )}
          {zoomed && (
            <button type="button" class="link" onMouseDown={keepFocus} onClick={zoom(false)}>
              Zoom out
            </button>
          )}
          {!zoomed && (!canZoomIn || dragged) && "Drag to choose a time range"}
        </span>
        <span class="ticks">
          {ticksOf(shown, width, TICK_PIXELS)
            .filter((tick) => xOf(tick.timeNs) + TICK_PIXELS / 2 < width)
            .map((tick) => (
              <span key={tick.timeNs} style={{ left: `${xOf(tick.timeNs)}px` }}>
                {tick.label}
              </span>
            ))}
        </span>
      </div>
      <div ref={viewport.ref} class="lanes" tabIndex={-1}>
        {width > 0 && props.children({ shown, width, viewport })}
      </div>
      <div class="overlay">
        {pausesOf(overview).map((pause) => (
          <div key={pause.startNs} class="pause" style={placed(pause)}>
            paused
          </div>
        ))}
        {range && (
          <div class="range" style={placed(range)}>
            <span>{duration(range.endNs - range.startNs)}</span>
          </div>
        )}
      </div>
    </section>
  );
}
