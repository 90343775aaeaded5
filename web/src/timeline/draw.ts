// Draws the lanes, and over them what belongs to no one track.
import type { Lane, Location } from "../api/trace_types";
import type { FrameTimes } from "../api/zone_types";
import type { Span } from "../state/query";
import { count } from "../ui/format";
import { themeValue } from "../ui/theme";
import { ticksOf } from "../ui/ticks";
import { type Pen, drawTrack, sidesOf } from "./draw_track";
import { type ZoneLook, drawLevel } from "./draw_zones";
import { LEVEL_HEIGHT } from "./lane_stack";
import { type Scene, laneTop, levelTop, xOf } from "./scene";
import { colourOf } from "./tracks";

export const TICK_PIXELS = 110;
/** More arrows than this in view hide what they point at. */
export const MOST_ARROWS = 150;

const NARROWEST_FRAME = 12;

export interface Extras extends ZoneLook {
  frames?: FrameTimes;
  pauses: readonly Span[];
  range?: Span;
  event?: number;
  /** Where that event is. */
  selected?: Location;
  showsArrows: boolean;
}

// Reading a style is slow, and a theme's never change.
const themes = new Map<string, string>();
export function themed(name: string, isDark: boolean): string {
  const key = `${name} ${isDark}`;
  if (!themes.has(key)) themes.set(key, themeValue(name));
  return themes.get(key) ?? "";
}

const bandStarts = new WeakMap<Lane, number[][]>();
function startsIn(scene: Scene, lane: Lane, band: number): number[] {
  const known = bandStarts.get(lane) ?? [];
  bandStarts.set(lane, known);
  return (known[band] ??= scene.tracks
    .flatMap((track) => {
      const data =
        track.band === band && track.style === "icon" ? lane.tracks[track.type] : undefined;
      if (!data) return [];
      const cells = data.crowds.filter((_, at) => at % 4 === 0);
      return [
        ...data.spans.map((span) => span[0]),
        ...cells.map((cell) => data.origin_ns + cell * data.cell_ns),
      ];
    })
    .sort((a, b) => a - b));
}

function drawLife(pen: Pen, lane: Lane, y: number): void {
  const { context, scene } = pen;
  const middle = y + (scene.tracks[0]?.top ?? 0) + 11.5;
  context.fillStyle = pen.text;
  if (lane.born) {
    const x = xOf(scene, lane.start_ns);
    context.fill(new Path2D(`M${x - 7} ${middle - 4.5}l6 4.5-6 4.5z`));
  }
  if (lane.dies) context.fillRect(xOf(scene, lane.end_ns) + 2, middle - 3.5, 7, 7);
}

function drawSelection(
  { context, scene, text }: Pen,
  lane: Lane,
  index: number,
  extras: Extras,
): void {
  const y = laneTop(scene, index);
  context.strokeStyle = context.fillStyle = text;
  context.lineWidth = 1.5;
  for (const track of scene.tracks) {
    const span = lane.tracks[track.type]?.spans.find((own) => own[3] === extras.event);
    if (!span) continue;
    const [left, right] = sidesOf(scene, span);
    const [reach, inset] = track.style === "icon" ? [7, -1] : [1.5, 1];
    const width = Math.max(right + 1.5, left + reach) - left + reach;
    context.beginPath();
    context.roundRect(left - reach, y + track.top + inset, width, track.height - inset, 3);
    context.stroke();
    return;
  }
  // It is merged with others.
  if (extras.selected?.lane === index)
    context.fillRect(xOf(scene, extras.selected.time_ns ?? 0) - 0.75, y, 1.5, scene.laneHeight);
}

export function arrowsIn(scene: Pick<Scene, "data" | "shown">): Scene["data"]["wakeups"] {
  return scene.data.wakeups.filter(
    ([timeNs, , arrivalNs]) => arrivalNs >= scene.shown.startNs && timeNs <= scene.shown.endNs,
  );
}

function drawArrows({ context, scene, text }: Pen): void {
  const arrows = arrowsIn(scene);
  const top = scene.tracks[0]?.top ?? 0;
  context.strokeStyle = context.fillStyle = text;
  context.lineWidth = 1;
  context.globalAlpha = arrows.length > 40 ? 0.35 : 0.7;
  for (const [timeNs, from, arrivalNs, to] of arrows.length > MOST_ARROWS ? [] : arrows) {
    const [x0, x1] = [xOf(scene, timeNs), xOf(scene, arrivalNs)];
    const y0 = laneTop(scene, from) + top + 11;
    const y1 = laneTop(scene, to) + top + (to > from ? 3 : to < from ? 20 : 11);
    const angle = Math.atan2(y1 - y0, x1 - x0);
    context.beginPath();
    context.moveTo(x0, y0);
    context.lineTo(x1, y1);
    context.stroke();
    context.beginPath();
    context.arc(x0, y0, 1.8, 0, 2 * Math.PI);
    context.moveTo(x1, y1);
    for (const turn of [-0.42, 0.42])
      context.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
    context.fill();
  }
  context.globalAlpha = 1;
}

/** Marks a time of which the picture says nothing, or not all. */
function drawHole({ context, scene, page }: Pen, span: Span, colour: string, words: string): void {
  const left = Math.max(0, xOf(scene, span.startNs));
  const width = Math.min(scene.width, xOf(scene, span.endNs)) - left;
  if (width < 0 || left > scene.width) return;
  context.save();
  context.fillStyle = context.strokeStyle = colour;
  context.beginPath();
  context.rect(left, 0, Math.max(3, width), scene.height);
  context.clip();
  context.globalAlpha = 0.12;
  context.fill();
  context.globalAlpha = 0.35;
  context.lineWidth = 1;
  context.beginPath();
  for (let x = left - scene.height; words && x < left + width; x += 9) {
    context.moveTo(x, scene.height);
    context.lineTo(x + scene.height, 0);
  }
  context.stroke();
  context.globalAlpha = 1;
  const hasRoom = context.measureText(words).width + 12 < width;
  if (words) context.fillRect(left, 0, Math.max(3, width), hasRoom ? 16 : 3);
  context.fillStyle = page;
  if (hasRoom) context.fillText(words, left + 6, 8.5);
  context.restore();
}

function drawHoles(pen: Pen, extras: Extras): void {
  const { data, shown } = pen.scene;
  for (const pause of extras.pauses) drawHole(pen, pause, pen.muted, "Paused");
  for (const [startNs, endNs, lost] of data.gaps)
    drawHole(
      pen,
      { startNs, endNs },
      themed("kernel", extras.isDark),
      `${count(lost, "event")} lost`,
    );
  // What the next answer will fill in must not pass for idle time.
  if (data.start_ns > shown.startNs)
    drawHole(pen, { ...shown, endNs: data.start_ns }, pen.muted, "");
  if (data.end_ns < shown.endNs) drawHole(pen, { ...shown, startNs: data.end_ns }, pen.muted, "");
}

function drawGrid({ context, scene }: Pen, extras: Extras): void {
  context.fillStyle = themed("echo", extras.isDark);
  if (extras.range) {
    const left = Math.max(0, xOf(scene, extras.range.startNs));
    context.fillRect(
      left,
      0,
      Math.max(0, Math.min(scene.width, xOf(scene, extras.range.endNs)) - left),
      scene.height,
    );
  }
  const edges = frameEdgesOf(scene, extras.frames);
  context.fillStyle = themed(edges.length ? "strong-line" : "hover", extras.isDark);
  for (const timeNs of edges.length
    ? edges
    : ticksOf(scene.shown, scene.width, TICK_PIXELS).map((tick) => tick.timeNs))
    context.fillRect(Math.round(xOf(scene, timeNs)), 0, 1, scene.height);
}

/** Some lines out of many would pass for all, so it is all or none. */
function frameEdgesOf(scene: Pick<Scene, "shown" | "width">, frames?: FrameTimes): number[] {
  const bars = frames?.bars ?? [];
  const medianWidth = xOf(scene, scene.shown.startNs + (frames?.median_ns ?? 0));
  if (medianWidth < NARROWEST_FRAME || bars.some((bar) => bar[2] > 1)) return [];
  return [...new Set(bars.flatMap((bar) => [bar[0], bar[1]]))];
}

export function drawTimeline(
  context: CanvasRenderingContext2D,
  scene: Scene,
  extras: Extras,
): void {
  const colours = { isDark: extras.isDark, colouring: scene.data.colour };
  const pen: Pen = {
    context,
    scene,
    text: themed("text", extras.isDark),
    page: themed("page", extras.isDark),
    muted: themed("muted", extras.isDark),
    colour: (track, shade) => colourOf(track, shade, colours),
  };
  context.font = `11px ${themed("font", extras.isDark)}`;
  context.textBaseline = "middle";
  drawGrid(pen, extras);
  scene.data.lanes.forEach((lane, offset) => {
    const y = laneTop(scene, scene.data.first + offset);
    lane.zones.forEach((level, depth) => {
      const top = levelTop(scene, scene.data.first + offset, depth);
      if (top < scene.height && top > -LEVEL_HEIGHT) drawLevel(pen, extras, level, top);
    });
    if (y > scene.height || y + scene.laneHeight < 0) return;
    for (const track of scene.tracks) {
      const data = lane.tracks[track.type];
      if (data) drawTrack(pen, track, data, y + track.top, startsIn(scene, lane, track.band));
    }
    drawLife(pen, lane, y);
    if (extras.event !== undefined) drawSelection(pen, lane, scene.data.first + offset, extras);
  });
  if (extras.showsArrows) drawArrows(pen);
  drawHoles(pen, extras);
}
