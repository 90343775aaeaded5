// Draws one track of one lane.
import type { TrackData } from "../api/trace_types";
import { clamp } from "../ui/numbers";
import { type PlacedTrack, type Scene, TICKS_ALONE, xOf } from "./scene";
import { CROWD } from "./tracks";

export interface Pen {
  context: CanvasRenderingContext2D;
  scene: Scene;
  text: string;
  muted: string;
  page: string;
  colour: (track: PlacedTrack, shade: number) => string;
}

const ICON = 10;
const SHORTEST_LABEL = 9;
export const CHARACTER = 6.1; // about: measuring each label would cost more than drawing it
const icons = new Map<string, Path2D>();

/** Its sides, held within the canvas, which draws a far corner imprecisely. */
export function sidesOf(
  scene: Pick<Scene, "shown" | "width">,
  span: readonly [startNs: number, durationNs: number, ...unknown[]],
): [number, number] {
  const left = Math.max(-ICON, xOf(scene, span[0]));
  return [left, clamp(xOf(scene, span[0] + span[1]), left + 1, scene.width + ICON)];
}

function label(
  pen: Pen,
  text: string | undefined,
  x: number,
  y: number,
  room: number,
  colour: string,
): void {
  const most = Math.floor(room / CHARACTER);
  if (!text || most < Math.min(text.length, SHORTEST_LABEL)) return;
  pen.context.fillStyle = colour;
  pen.context.fillText(text.length > most ? `${text.slice(0, most - 1)}…` : text, x, y, room);
}

// A colour is parsed each time that it is set, so shapes are gathered by shade first.
class Shapes {
  private readonly boxes = new Map<number, number[]>();

  add(shade: number, x: number, y: number, width: number, height: number): void {
    const list = this.boxes.get(shade) ?? [];
    if (!list.length) this.boxes.set(shade, list);
    list.push(x, y, width, height);
  }

  draw(pen: Pen, track: PlacedTrack): void {
    for (const [shade, list] of this.boxes) {
      pen.context.fillStyle = pen.colour(track, shade);
      for (let at = 0; at < list.length; at += 4)
        pen.context.fillRect(
          list[at] ?? 0,
          list[at + 1] ?? 0,
          list[at + 2] ?? 0,
          list[at + 3] ?? 0,
        );
    }
  }
}

/** The top and the height of a span in its band. */
function extentOf(track: PlacedTrack): [number, number] {
  if (track.style === "bar") return [3, track.height - 5];
  if (track.style === "line") return [track.height - 5, 3];
  if (track.style === "tick") return [0, track.height === TICKS_ALONE ? TICKS_ALONE : 3];
  return [track.height - 4, 2];
}

function addCrowds(
  scene: Scene,
  track: PlacedTrack,
  data: TrackData,
  y: number,
  shapes: Shapes,
): void {
  const [top, full] = track.style === "icon" ? [1, track.height - 3] : extentOf(track);
  const origin = xOf(scene, data.origin_ns);
  const cell = xOf(scene, data.origin_ns + data.cell_ns) - origin;
  for (let at = 0; at < data.crowds.length; at += 4) {
    const x = origin + (data.crowds[at] ?? 0) * cell;
    if (x + cell < 0 || x > scene.width) continue;
    let part = 1;
    if (track.style === "bar") part = (data.crowds[at + 2] ?? 0) / 100;
    if (track.style === "icon") part = 0.15 + Math.log10(data.crowds[at + 1] ?? 1) / 4;
    const height = Math.max(2, Math.round(full * Math.min(1, part)));
    const width =
      track.style === "tick"
        ? 2
        : Math.round(x + cell) - Math.round(x) - (track.style === "icon" ? 1 : 0);
    shapes.add(
      track.crowdHue === undefined ? (data.crowds[at + 3] ?? 0) : CROWD,
      Math.round(x),
      y + top + full - height,
      Math.max(1, width),
      height,
    );
  }
}

function drawIcon(pen: Pen, track: PlacedTrack, shade: number, x: number, y: number): void {
  const path = icons.get(track.icon) ?? new Path2D(track.icon);
  icons.set(track.icon, path);
  pen.context.translate(x - ICON / 2, y);
  pen.context.fillStyle = pen.colour(track, shade);
  pen.context.fill(path);
  pen.context.translate(ICON / 2 - x, -y);
}

/** The x of the last of some sorted times before `timeNs`, and of the first after it. */
function neighbours(scene: Scene, starts: readonly number[], timeNs: number): [number, number] {
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((starts[middle] ?? 0) > timeNs) high = middle;
    else low = middle + 1;
  }
  return [xOf(scene, starts[low - 2] ?? -Infinity), xOf(scene, starts[low] ?? Infinity)];
}

/** `starts` are those of all that is in the track's band, which a label must not run into. */
export function drawTrack(
  pen: Pen,
  track: PlacedTrack,
  data: TrackData,
  y: number,
  starts: readonly number[],
): void {
  const { scene } = pen;
  const [top, height] = extentOf(track);
  const shapes = new Shapes();
  const later: (() => void)[] = [];
  addCrowds(scene, track, data, y, shapes);
  for (const span of data.spans) {
    const [left, right] = sidesOf(scene, span);
    if (right < 0 || left > scene.width) continue;
    const x = Math.max(left, 0);
    const gap = track.style === "bar" && right - left > 4 ? 0.5 : 0;
    shapes.add(span[2], left, y + top, right - left - gap, height);
    if (track.style === "icon") {
      const [previous, next] = neighbours(scene, starts, span[0]);
      const hasIcon = Math.min(next - left, left - previous) >= ICON - 1;
      const start = x + (hasIcon ? 9 : 5);
      if (!hasIcon) shapes.add(span[2], left, y + top - 3, 1.5, 3);
      // Beside a mere tick, a label would seem to be of all its neighbours.
      if (hasIcon || right - left > 3 * ICON)
        later.push(() => {
          if (hasIcon) drawIcon(pen, track, span[2], left, y + 1);
          label(pen, span[4], start, y + 6.5, Math.min(next, scene.width) - start - 7, pen.text);
        });
    } else if (span[4]) {
      const isBar = track.style === "bar";
      later.push(() => {
        label(
          pen,
          span[4],
          x + 5,
          y + (isBar ? 12 : 10),
          right - x - 9,
          isBar ? pen.text : pen.muted,
        );
      });
    }
  }
  shapes.draw(pen, track);
  for (const draw of later) draw();
}
