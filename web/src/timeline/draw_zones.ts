// Draws the zones of one lane: a level for each depth, the outermost on top.
import type { ZoneLevel, ZoneTuple } from "../api/zone_types";
import { duration } from "../ui/format";
import { fadedFill, zoneFill } from "../zones/colours";
import { CHARACTER, type Pen, sidesOf } from "./draw_track";
import { LEVEL_HEIGHT } from "./lane_stack";
import { xOf } from "./scene";

const BAR_HEIGHT = LEVEL_HEIGHT - 1;
const STRIPE = 7;
const SHORTEST_LABEL = 4;

export interface ZoneLook {
  names: readonly (string | null)[];
  /** The zones of the filter. If there are any, the others fade. */
  chosen: readonly string[];
  span?: number;
  isDark: boolean;
}

export function lastedOf(durationNs: number, isUnfinished: boolean | number): string {
  return `${isUnfinished ? "≥ " : ""}${duration(durationNs)}`;
}

const isFaded = (look: ZoneLook, name: number): boolean =>
  look.chosen.length > 0 && !look.chosen.includes(look.names[name] ?? "");

function drawLabel(pen: Pen, look: ZoneLook, zone: ZoneTuple, y: number): void {
  const { context, scene } = pen;
  const [left, right] = sidesOf(scene, zone);
  const x = Math.max(0, left) + 4;
  const room = Math.min(scene.width, right) - x - 3;
  const most = Math.floor(room / CHARACTER);
  const name = look.names[zone[2]] ?? "";
  if (most < Math.min(name.length, SHORTEST_LABEL)) return;
  const time = `${lastedOf(zone[1], zone[5])}${zone[5] ? ", unfinished" : ""}`;
  const middle = y + LEVEL_HEIGHT / 2;
  context.fillStyle = isFaded(look, zone[2]) ? pen.muted : pen.text;
  context.fillText(name.length > most ? `${name.slice(0, most - 1)}…` : name, x, middle, room);
  if (name.length + time.length + 2 > most) return;
  const after = context.measureText(name).width + CHARACTER;
  context.globalAlpha = 0.68;
  if (after + CHARACTER * time.length < room) context.fillText(time, x + after, middle);
  context.globalAlpha = 1;
}

function drawStripes({ context, page }: Pen, left: number, right: number, y: number): void {
  context.save();
  context.beginPath();
  context.rect(left, y, right - left, BAR_HEIGHT);
  context.clip();
  context.beginPath();
  for (let x = left - BAR_HEIGHT; x < right; x += STRIPE) {
    context.moveTo(x, y + BAR_HEIGHT + 1);
    context.lineTo(x + BAR_HEIGHT + 2, y - 1);
  }
  context.strokeStyle = page;
  context.lineWidth = 2.5;
  context.globalAlpha = 0.6;
  context.stroke();
  context.restore();
}

type Box = [x: number, width: number, height: number];

/** By name, as a colour is parsed each time that it is set. */
function boxesOf({ scene }: Pen, level: ZoneLevel): Map<number, Box[]> {
  const boxes = new Map<number, Box[]>();
  const add = (name: number, box: Box): void => {
    if (box[0] + box[1] < 0 || box[0] > scene.width) return;
    if (!boxes.get(name)?.push(box)) boxes.set(name, [box]);
  };
  const cellAt = (cell: number): number =>
    Math.round(xOf(scene, level.origin_ns + cell * level.cell_ns));
  for (let at = 0; at < level.crowds.length; at += 4) {
    const [cell = 0, , percent = 0, name = 0] = level.crowds.slice(at, at + 4);
    const height = Math.max(2, Math.round(BAR_HEIGHT * Math.min(1, percent / 100)));
    add(name, [cellAt(cell), Math.max(1, cellAt(cell + 1) - cellAt(cell)), height]);
  }
  for (const zone of level.spans) {
    const [left, right] = sidesOf(scene, zone);
    add(zone[2], [left, right - left - (right - left > 4 ? 1 : 0), BAR_HEIGHT]);
  }
  return boxes;
}

export function drawLevel(pen: Pen, look: ZoneLook, level: ZoneLevel, y: number): void {
  const { context, scene } = pen;
  for (const [name, boxes] of boxesOf(pen, level)) {
    context.fillStyle = isFaded(look, name)
      ? fadedFill(look.isDark)
      : zoneFill(look.names, name, look.isDark);
    for (const [x, width, height] of boxes) context.fillRect(x, y, width, height);
  }
  for (const zone of level.spans) {
    const [left, right] = sidesOf(scene, zone);
    if (right < 0 || left > scene.width) continue;
    if (zone[5]) drawStripes(pen, left, right, y);
    drawLabel(pen, look, zone, y);
    if (zone[3] !== look.span) continue;
    context.strokeStyle = pen.text;
    context.lineWidth = 1.5;
    context.strokeRect(left, y + 0.25, Math.max(1, right - left - 1), BAR_HEIGHT - 0.5);
  }
}
