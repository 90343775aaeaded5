// The frames of an exported flame graph, as src/views/flame_svg.c draws them.
import { folded, holdsText, lastPart } from "../ui/names";

// In pixels.
export const MARGIN = 12;
const PADDING = 4;
const LETTER_WIDTH = 6.65;
const FEWEST_LETTERS = 4;

export const SVG = "http://www.w3.org/2000/svg";

export interface Frame {
  element: SVGGElement;
  name: string;
  /** Without default template arguments and the like. */
  short: string;
  /** Where it is, its total and its self cost, in words. */
  facts: string[];
  depth: number;
  /** The weight that stands to its left. */
  start: number;
  total: number;
}

/** In depth-first order. It takes over their titles, which a browser would show late. */
export function readFrames(picture: Element): Frame[] {
  return [...picture.querySelectorAll<SVGGElement>("[data-box]")].map((element) => {
    const [depth = 0, start = 0, total = 0] = element.dataset.box?.split(" ").map(Number) ?? [];
    const title = element.querySelector("title");
    const [name = "", ...facts] = title?.textContent.split("\n") ?? [];
    title?.remove();
    element.ariaLabel = name;
    return { element, name, short: element.dataset.short ?? name, facts, depth, start, total };
  });
}

function fitted(name: string, room: number): string {
  const fits = (text: string): boolean => text.length <= room;
  const scoped = folded(name, fits);
  const last = lastPart(scoped);
  const clipped = `${last.slice(0, room - 1).replace(/[\ud800-\udbff]$/, "")}…`;
  return [scoped, `…::${last}`, last].find(fits) ?? clipped;
}

function place(element: Element, name: string, x: number, width: number): void {
  const box = element.querySelector("rect");
  box?.setAttribute("x", x.toFixed(2));
  box?.setAttribute("width", (width - Math.min(width / 4, 1)).toFixed(2));
  const room = Math.floor((width - 2 * PADDING) / LETTER_WIDTH);
  element.querySelector("text")?.remove();
  if (room < FEWEST_LETTERS) return;
  const label = element.appendChild(document.createElementNS(SVG, "text"));
  label.setAttribute("x", (x + PADDING).toFixed(1));
  label.setAttribute("y", String(Number(box?.getAttribute("y")) + 12));
  label.textContent = fitted(name, room);
}

const holds = (outer: Frame, inner: Frame): boolean =>
  outer.depth <= inner.depth &&
  outer.start <= inner.start &&
  inner.start < outer.start + outer.total;

/** Gives the whole width to one frame and its callers, and hides all but those and its calls. */
export function layOut(
  frames: readonly Frame[],
  zoomed: Frame,
  pictureWidth: number,
  hasFullNames: boolean,
): void {
  const width = pictureWidth - 2 * MARGIN;
  const scale = width / zoomed.total;
  for (const frame of frames) {
    const isInside = holds(zoomed, frame);
    const isAncestor = !isInside && holds(frame, zoomed);
    frame.element.classList.toggle("ancestor", isAncestor);
    frame.element.classList.toggle("hidden", !isInside && !isAncestor);
    const name = hasFullNames ? frame.name : frame.short;
    if (isAncestor) place(frame.element, name, MARGIN, width);
    if (isInside)
      place(
        frame.element,
        name,
        MARGIN + (frame.start - zoomed.start) * scale,
        frame.total * scale,
      );
  }
}

/** Marks the frames whose name holds the text. Returns how many names, and their stacks' weight. */
export function mark(frames: readonly Frame[], text: string): { names: number; total: number } {
  const names = new Set<string>();
  let [total, end] = [0, 0];
  for (const { element, name, short, depth, start, total: weight } of frames) {
    const matches = !!text && depth > 0 && holdsText(name, text, short);
    element.classList.toggle("faded", !!text && !matches);
    if (!matches) continue;
    names.add(name);
    // One inside another adds no stacks.
    if (start >= end) [total, end] = [total + weight, start + weight];
  }
  return { names: names.size, total };
}
