// What every flame graph shares: the canvas, the pointer, the keys that move and zoom, the tooltip.
import type { ComponentChildren, JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Func } from "../api/types";
import type { Answer } from "../api/use_answer";
import { Whereabouts } from "../profile/Sidebar";
import { useKeys } from "../state/keys";
import { Failure, Loading } from "../ui/Message";
import { folded } from "../ui/names";
import { FullNamesContext } from "../ui/spelling";
import type { Point } from "../ui/Popover";
import { Tooltip } from "../ui/Tooltip";
import { type Viewport, prepareCanvas, scrollToRow } from "../ui/viewport";
import { type Look, drawFlame } from "./draw";
import { BOX_HEIGHT, type Box, boxAt, boxBeside, pathOf } from "./layout";

const WIDTH_STEP = 200;
const LONGEST_TOOLTIP = 600;

/** It is rounded up, so that resizing the window seldom asks again. */
export function askedWidth(viewport: Viewport): number {
  return Math.ceil(viewport.width / WIDTH_STEP) * WIDTH_STEP;
}

interface Props {
  label: string;
  viewport: Viewport;
  answer: Answer<{ root_depth: number }>;
  levels: Box[][];
  look: Look;
  selected?: Box;
  isZoomed: boolean;
  /** Something else on the page has the keys that move the selection and open its menu. */
  yieldsKeys?: boolean;
  onSelect: (box: Box) => void;
  /** Without a box, all the way out. */
  onZoom: (box?: Box) => void;
  onOpen: (target: Func) => void;
  onMenu: (target: Func, at: Point) => void;
  /** The tooltip's figures. */
  describe: (box: Box) => ComponentChildren;
}

function useFlameKeys(props: Props, canvas: HTMLCanvasElement | null): void {
  const { levels, selected, viewport } = props;
  const move = (event: KeyboardEvent): void => {
    const next = selected
      ? boxBeside(levels, selected, event.key)
      : levels[Math.max(props.answer.data?.root_depth ?? 0, 1)]?.[0];
    if (next?.target) props.onSelect(next);
  };
  const menu = (): void => {
    const frame = canvas?.getBoundingClientRect();
    if (!selected?.target || !frame) return;
    const y = frame.top + (selected.level + 1) * BOX_HEIGHT - viewport.top;
    props.onMenu(selected.target, { x: frame.left + selected.start * viewport.width, y });
  };
  const zoomTo = (box?: Box) => (): void => {
    props.onZoom(box);
  };
  useKeys({
    ...(!props.yieldsKeys && { vertical: move, horizontal: move, menu }),
    zoom: zoomTo(selected),
    leave: props.isZoomed ? zoomTo() : undefined,
  });
}

export function FlameCanvas(props: Props): JSX.Element {
  const { viewport, levels, look, selected } = props;
  const { top, width, height } = viewport;
  const { data, error, status } = props.answer;
  const canvas = useRef<HTMLCanvasElement>(null);
  const hasFullNames = useContext(FullNamesContext);
  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, width, height);
    if (context) drawFlame(context, { ...look, levels, hasFullNames, top, width, height });
  }, [look, levels, hasFullNames, top, width, height]);
  useLayoutEffect(() => {
    if (selected) scrollToRow(viewport, selected.level, BOX_HEIGHT);
  }, [selected && pathOf(selected)]);
  useFlameKeys(props, canvas.current);

  const [pointer, setPointer] = useState<Point | undefined>(undefined);
  const boxUnder = (point?: Point): Box | undefined => {
    const frame = canvas.current?.getBoundingClientRect();
    return (
      point && frame && boxAt(levels, (point.x - frame.left) / width, point.y - frame.top + top)
    );
  };
  const hovered = boxUnder(pointer);
  return (
    <>
      <div
        ref={viewport.ref}
        class="flame"
        tabIndex={0}
        role="application"
        aria-label={props.label}
        {...status}
      >
        <div style={{ height: `${Math.max(levels.length * BOX_HEIGHT, height)}px` }}>
          <canvas
            ref={canvas}
            class={hovered ? "pointing" : ""}
            onMouseMove={(event) => {
              setPointer({ x: event.x, y: event.y });
            }}
            onMouseLeave={() => {
              setPointer(undefined);
            }}
            onClick={(event) => {
              const box = boxUnder(event);
              // Zooming keeps a box under the pointer, so a second click finds the same one.
              if (box && event.detail < 2) props.onZoom(box);
              else if (box?.target) props.onOpen(box.target);
            }}
            onContextMenu={(event) => {
              const box = boxUnder(event);
              if (!box?.target) return;
              event.preventDefault();
              props.onSelect(box);
              props.onMenu(box.target, { x: event.x, y: event.y });
            }}
          />
        </div>
        {error && <Failure error={error} />}
        {!data && !error && <Loading what="Adding up" />}
      </div>
      {hovered?.target && pointer && (
        <Tooltip at={pointer}>
          <b class="name">
            {folded(hovered.target.name, (text) => text.length <= LONGEST_TOOLTIP)}
          </b>
          <Whereabouts target={hovered.target} />
          {props.describe(hovered)}
        </Tooltip>
      )}
    </>
  );
}
