// A canvas over a long axis. A drag or the wheel zooms it, and with Shift they pan.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { go } from "../state/address";
import type { Lens } from "../state/lens";
import { clamp } from "./numbers";
import type { Point } from "./Popover";
import { Tooltip } from "./Tooltip";
import { drag, prepareCanvas } from "./viewport";

const SHORTEST_DRAG = 4;
const WHEEL_PIXELS_TO_DOUBLE = 220;
const LINE_PIXELS = 16;

interface Props<Hit> {
  lens: Lens;
  width: number;
  height: number;
  /** It is drawn again whenever this is another function. */
  draw: (context: CanvasRenderingContext2D) => void;
  hitAt: (at: Point) => Hit | undefined;
  describeHit: (hit: Hit) => ComponentChildren;
  describeLength: (length: number) => string;
  onClick?: (hit: Hit | undefined) => void;
  onDoubleClick?: (hit: Hit | undefined) => void;
}

export function LensCanvas<Hit>(props: Props<Hit>): JSX.Element {
  const { lens, width, height, draw } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointer, setPointer] = useState<Point | undefined>(undefined);
  const [band, setBand] = useState<[number, number] | undefined>(undefined);
  useLayoutEffect(() => {
    // Several changes within a frame are drawn once.
    const frame = requestAnimationFrame(() => {
      const context = prepareCanvas(canvas.current, width, height);
      if (context) draw(context);
    });
    return () => {
      cancelAnimationFrame(frame);
    };
  }, [draw, width, height]);

  const inside = (at: Point): Point => {
    const box = canvas.current?.getBoundingClientRect();
    return { x: clamp(at.x - (box?.left ?? 0), 0, width), y: at.y - (box?.top ?? 0) };
  };
  const lengthOf = (pixels: number): number => (Math.abs(pixels) / width) * lens.length;
  const press = (down: PointerEvent): void => {
    const from = inside(down).x;
    setPointer(undefined);
    drag(
      down,
      (event) => {
        if (down.shiftKey) lens.pan((down.x - event.x) / width);
        else if (Math.abs(event.x - down.x) >= SHORTEST_DRAG) setBand([from, inside(event).x]);
      },
      (event) => {
        const to = inside(event).x;
        setBand(undefined);
        if (down.shiftKey || event.type === "pointercancel") return;
        if (Math.abs(to - from) < SHORTEST_DRAG) props.onClick?.(props.hitAt(inside(event)));
        else go(lens.showing(lens.start + lengthOf(Math.min(from, to)), lengthOf(to - from)));
      },
    );
  };
  const turnWheel = (event: WheelEvent): void => {
    const unit = event.deltaMode ? LINE_PIXELS : 1;
    event.preventDefault();
    setPointer(undefined);
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      lens.latest().pan(((event.deltaX || event.deltaY) * unit) / width);
    else
      lens
        .latest()
        .zoom(2 ** ((event.deltaY * unit) / WHEEL_PIXELS_TO_DOUBLE), inside(event).x / width);
  };
  const zooms = lens.shortest < lens.whole || !!props.onClick;
  const hovered = pointer && props.hitAt(inside(pointer));
  const bandWidth = band ? Math.abs(band[1] - band[0]) : 0;
  return (
    <div class="surface">
      <canvas
        ref={canvas}
        class={hovered ? "pointing" : ""}
        onPointerDown={zooms ? press : undefined}
        onWheel={zooms ? turnWheel : undefined}
        onPointerMove={(event) => {
          setPointer(event.buttons ? undefined : { x: event.x, y: event.y });
        }}
        onPointerLeave={() => {
          setPointer(undefined);
        }}
        onDblClick={(event) => {
          props.onDoubleClick?.(props.hitAt(inside(event)));
        }}
      />
      {band && (
        <div
          class="rubber-band"
          style={{ left: `${Math.min(...band)}px`, width: `${bandWidth}px` }}
        >
          <span>{props.describeLength(lengthOf(bandWidth))}</span>
        </div>
      )}
      {pointer && hovered && <Tooltip at={pointer}>{props.describeHit(hovered)}</Tooltip>}
    </div>
  );
}
