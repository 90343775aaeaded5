// Scrolls through more rows than fit in the tallest element that a browser allows. The place in the
// list is kept here, and the scroll bar only stands for it.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../ui/numbers";
import { type Viewport, useViewport } from "../ui/viewport";

const TALLEST = 8e6;

export interface LongList {
  viewport: Viewport;
  /** Of the element that gives the scroll bar its length. */
  height: number;
  /** How far down the whole list the view is, in pixels. */
  offset: number;
  pageRows: number;
  reveal: (row: number) => void;
  onWheel: (event: WheelEvent) => void;
}

export function useLongList(count: number, rowHeight: number, headHeight: number): LongList {
  const viewport = useViewport();
  const room = Math.max(0, viewport.height - headHeight);
  const height = Math.min(count * rowHeight, TALLEST);
  const furthest = Math.max(0, count * rowHeight - room);
  const ratio = count * rowHeight > TALLEST ? furthest / (height - room) : 1;
  const [wanted, setWanted] = useState(0);
  const offset = Math.min(wanted, furthest);
  const ownTop = useRef(0);
  useLayoutEffect(() => {
    if (viewport.top === ownTop.current) return;
    ownTop.current = viewport.top;
    setWanted(viewport.top * ratio);
  }, [viewport.top]);
  const moveTo = (place: number): void => {
    const element = viewport.ref.current;
    const next = clamp(place, 0, furthest);
    setWanted(next);
    if (!element) return;
    element.scrollTop = next / ratio;
    ownTop.current = element.scrollTop;
  };
  return {
    viewport,
    height,
    offset,
    pageRows: Math.max(1, Math.floor(room / rowHeight)),
    reveal(row) {
      const top = row * rowHeight;
      const move = Math.min(0, top - offset) + Math.max(0, top + rowHeight - offset - room);
      moveTo(Math.abs(move) > 2 * rowHeight ? top - room / 2 : offset + move);
    },
    onWheel(event) {
      if (ratio === 1 || !event.deltaY) return;
      event.preventDefault();
      moveTo(offset + event.deltaY * (event.deltaMode ? rowHeight : 1));
    },
  };
}
