// Where things are on the timeline's canvas, for drawing and for pointing alike.
import type { EventType, Lane, SpanTuple, TimelineData } from "../api/trace_types";
import type { ZoneTuple } from "../api/zone_types";
import type { Span } from "../state/query";
import { LEVEL_HEIGHT, LOWEST_LANE, type LaneStack, ZONES_PADDING } from "./lane_stack";
import { BAND_HEIGHTS, TRACKS, type Track } from "./tracks";
import { lengthOf } from "./window";

const LANE_PADDING = 4;
/** The height of a band that has only ticks. */
export const TICKS_ALONE = 7;
const REACH = 5;

export interface PlacedTrack extends Track {
  top: number;
  height: number;
}

export interface Layout {
  tracks: PlacedTrack[];
  /** Of the part of a lane that is below its zones. */
  laneHeight: number;
}

export interface Scene extends Layout {
  data: TimelineData;
  stack: LaneStack;
  shown: Span;
  width: number;
  height: number;
  scrollTop: number;
}

/** A band that no track is in takes no room. */
export function layoutOf(types: readonly EventType[], hasZones: boolean): Layout {
  const shown = TRACKS.filter((track) => types.includes(track.type));
  const heights = BAND_HEIGHTS.map((height, band) => {
    const own = shown.filter((track) => track.band === band);
    return own.every((track) => track.style === "tick") ? own.length * TICKS_ALONE : height;
  });
  const sum = (end: number): number => heights.slice(0, end).reduce((a, b) => a + b, 0);
  const laneHeight = Math.max(hasZones ? 0 : LOWEST_LANE, sum(heights.length) + 2 * LANE_PADDING);
  const top = Math.floor((laneHeight - sum(heights.length)) / 2);
  return {
    laneHeight,
    tracks: shown.map((track) => ({
      ...track,
      top: top + sum(track.band),
      height: heights[track.band] ?? 0,
    })),
  };
}

export function xOf(scene: Pick<Scene, "shown" | "width">, timeNs: number): number {
  return ((timeNs - scene.shown.startNs) / lengthOf(scene.shown)) * scene.width;
}

/** Where its events begin. */
export function laneTop(scene: Scene, lane: number): number {
  return scene.stack.topOf(lane + 1) - scene.laneHeight - scene.scrollTop;
}

export function levelTop(scene: Scene, lane: number, depth: number): number {
  return scene.stack.topOf(lane) + ZONES_PADDING + depth * LEVEL_HEIGHT - scene.scrollTop;
}

export interface Hit {
  lane: Lane;
  index: number;
  /** Zones have none. */
  track?: PlacedTrack;
  /** One event, one zone, or else a crowd of `count`. */
  span?: SpanTuple;
  zone?: ZoneTuple;
  /** The name of one in a crowd of zones. */
  among?: number;
  count: number;
  startNs: number;
  lengthNs: number;
}

function hitsOf(lane: Lane, index: number, track: PlacedTrack): Hit[] {
  const data = lane.tracks[track.type];
  if (!data) return [];
  const hits: Hit[] = data.spans.map((span) => ({
    lane,
    index,
    track,
    span,
    count: 1,
    startNs: span[0],
    lengthNs: span[1],
  }));
  for (let at = 0; at < data.crowds.length; at += 4) {
    const startNs = data.origin_ns + (data.crowds[at] ?? 0) * data.cell_ns;
    hits.push({
      lane,
      index,
      track,
      count: data.crowds[at + 1] ?? 0,
      startNs,
      lengthNs: data.cell_ns,
    });
  }
  return hits;
}

function zoneHitsOf(lane: Lane, index: number, depth: number): Hit[] {
  const level = lane.zones[depth];
  if (!level) return [];
  const hits: Hit[] = [];
  for (let at = 0; at < level.crowds.length; at += 4) {
    const [cell = 0, count = 0, , among] = level.crowds.slice(at, at + 4);
    const startNs = level.origin_ns + cell * level.cell_ns;
    hits.push({ lane, index, count, among, startNs, lengthNs: level.cell_ns });
  }
  for (const zone of level.spans)
    hits.push({ lane, index, zone, count: 1, startNs: zone[0], lengthNs: zone[1] });
  return hits;
}

/** What is at a point, or failing that within reach of it. What is drawn later wins. */
export function hitAt(scene: Scene, x: number, y: number): Hit | undefined {
  const index = scene.stack.laneAt(y + scene.scrollTop);
  const lane = scene.data.lanes[index - scene.data.first];
  if (!lane) return undefined;
  const down = y - laneTop(scene, index);
  const tracks = scene.tracks.filter((track) => {
    const height = track.style === "tick" ? Math.min(track.height, TICKS_ALONE) : track.height;
    return down >= track.top - 1 && down <= track.top + height;
  });
  let best: Hit | undefined;
  let nearest = REACH;
  for (const hit of [
    ...zoneHitsOf(lane, index, Math.floor((y - levelTop(scene, index, 0)) / LEVEL_HEIGHT)),
    ...tracks.flatMap((track) => hitsOf(lane, index, track)),
  ]) {
    const [left, right] = [xOf(scene, hit.startNs), xOf(scene, hit.startNs + hit.lengthNs)];
    // A thin thing is worth more than a wide one that the pointer happens to be in.
    const distance = Math.max(left - x, x - right, right - left > 2 * REACH ? 2 : 0);
    if (distance <= nearest) [best, nearest] = [hit, distance];
  }
  return best;
}
