import type { JSX } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Scale } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { miningKeys, onContextMenu, openFunctionMenu } from "../profile/FunctionMenu";
import { Whereabouts } from "../profile/Sidebar";
import { type Address, amend, go } from "../state/address";
import { useKeys } from "../state/keys";
import { FILTERS, OPERATORS, ask } from "../state/query";
import { type View, expand, selecting, selectionOf, showCode } from "../state/selection";
import { share, weight } from "../ui/format";
import { Failure, Loading } from "../ui/Message";
import { folded } from "../ui/names";
import { PaletteContext } from "../ui/palette";
import type { Point } from "../ui/Popover";
import { DarkContext } from "../ui/theme";
import { Tooltip } from "../ui/Tooltip";
import { prepareCanvas, scrollToRow, useViewport } from "../ui/viewport";
import { drawFlame } from "./draw";
import { BOX_HEIGHT, type Box, boxAt, boxBeside, findBox, layOut, pathOf } from "./layout";

// Widths are rounded up to this, so that resizing the window seldom asks again.
const WIDTH_STEP = 200;
const LONGEST_TOOLTIP = 160;

function BoxTooltip(props: {
  box: Box;
  at: Point;
  scale: Scale;
  isInverted: boolean;
}): JSX.Element | null {
  const { box, at, scale } = props;
  if (!box.target) return null;
  const figure = (value: number): string => `${share(value, scale.total)}, ${weight(value, scale)}`;
  return (
    <Tooltip at={at}>
      <b class="name">{folded(box.target.name, (text) => text.length <= LONGEST_TOOLTIP)}</b>
      <Whereabouts target={box.target} />
      {props.isInverted ? (
        <p>
          {figure(box.total)}{" "}
          <span class="muted">{box.level > 1 ? "came through here" : "self"}</span>
        </p>
      ) : (
        <p>
          {figure(box.total)} <span class="muted">total</span> · {figure(box.self)}{" "}
          <span class="muted">self</span>
        </p>
      )}
    </Tooltip>
  );
}

export function FlameGraph({ view, address }: { view: View; address: Address }): JSX.Element {
  const [kind] = view.kinds;
  const viewport = useViewport();
  const { top, width, height } = viewport;
  const canvas = useRef<HTMLCanvasElement>(null);
  const palette = useContext(PaletteContext);
  const isDark = useContext(DarkContext);
  const zoomName = `zoom-${view.name}`;
  const zoom = address.get(zoomName);
  const search = address.get("search");
  const question = {
    tree: kind,
    path: zoom,
    search,
    width: Math.ceil(width / WIDTH_STEP) * WIDTH_STEP,
  };
  const { data, error, status } = useAnswer("flame", width ? ask(address, question) : null);
  const isFiltered = address.only([...FILTERS, OPERATORS.focus.parameter]).length > 0;
  const levels = useMemo(() => (data ? layOut(data) : []), [data]);
  const selection = selectionOf(address);
  const path = selection?.kind === kind ? selection.path : undefined;
  const selected = useMemo(() => (path ? findBox(levels, path) : undefined), [levels, path]);

  useLayoutEffect(() => {
    const context = prepareCanvas(canvas.current, width, height);
    if (!context || !data) return;
    const topLabel = `${isFiltered ? "What the filters leave" : "Everything"}: ${weight(data.total, data)}`;
    drawFlame(context, {
      levels,
      top,
      width,
      height,
      palette,
      isDark,
      isSearching: !!search,
      topLabel,
      selected,
    });
  }, [data, levels, top, width, height, palette, isDark, search, selected, isFiltered]);
  useLayoutEffect(() => {
    if (selected) scrollToRow(viewport, selected.level, BOX_HEIGHT);
  }, [selected?.level, path]);

  const zoomTo = (box?: Box): void => {
    go({ [zoomName]: (box && pathOf(box)) || undefined, ...(box && selecting(kind, pathOf(box))) });
  };
  const move = (event: KeyboardEvent): void => {
    const next = selected
      ? boxBeside(levels, selected, event.key)
      : levels[Math.max(data?.root_depth ?? 0, 1)]?.[0];
    if (next?.target) amend(selecting(kind, pathOf(next)));
  };
  useKeys({
    ...miningKeys(selected?.target),
    vertical: move,
    horizontal: move,
    zoom() {
      zoomTo(selected);
    },
    leave: zoom
      ? () => {
          zoomTo();
        }
      : undefined,
    hottest() {
      expand(kind, "hottest", path ?? "");
    },
    code() {
      if (selection) showCode(selection.id);
    },
    menu() {
      const frame = canvas.current?.getBoundingClientRect();
      if (!selected?.target || !frame) return;
      const y = frame.top + (selected.level + 1) * BOX_HEIGHT - top;
      openFunctionMenu(selected.target, { x: frame.left + selected.start * width, y });
    },
  });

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
        aria-label={view.help}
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
              if (box && event.detail < 2) zoomTo(box);
              else if (box?.target) showCode(box.target.id);
            }}
            onContextMenu={(event) => {
              const box = boxUnder(event);
              if (!box?.target) return;
              amend(selecting(kind, pathOf(box)));
              onContextMenu(box.target)(event);
            }}
          />
        </div>
        {error && <Failure error={error} />}
        {!data && !error && <Loading what="Adding up" />}
      </div>
      <p class="footnote">
        {view.name === "inverted"
          ? "Callers stand under the function that they call."
          : "Calls stand under their caller."}{" "}
        Width is cost, heaviest first, and not order in time. Click to zoom: boxes under a pixel
        wide are left out.
      </p>
      {hovered && pointer && data && (
        <BoxTooltip box={hovered} at={pointer} scale={data} isInverted={kind === "heavy"} />
      )}
    </>
  );
}
