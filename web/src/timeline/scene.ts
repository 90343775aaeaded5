// Where things are on the timeline's canvas, for drawing and for pointing alike.
import type { EventType, Lane, SpanTuple, TimelineData } from "../api/trace_types";
import type { Span } from "../state/query";
import { BAND_HEIGHTS, TRACKS, type Track } from "./tracks";
import { lengthOf } from "./window";

const LANE_PADDING = 4;
const LOWEST_LANE = 38;
const REACH = 5;

export interface PlacedTrack extends Track {
  top: number;
  height: number;
}

export interface Layout {
  tracks: PlacedTrack[];
  laneHeight: number;
}

export interface Scene extends Layout {
  data: TimelineData;
  shown: Span;
  width: number;
  height: number;
  scrollTop: number;
}

/** A band that no track is in takes no room. */
export function layoutOf(types: readonly EventType[]): Layout {
  const shown = TRACKS.filter((track) => types.includes(track.type));
  const heights = BAND_HEIGHTS.map((height, band) =>
    shown.some((track) => track.band === band) ? height : 0,
  );
  const sum = (end: number): number => heights.slice(0, end).reduce((a, b) => a + b, 0);
  const laneHeight = Math.max(LOWEST_LANE, sum(heights.length) + 2 * LANE_PADDING);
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

export function laneTop(scene: Scene, lane: number): number {
  return lane * scene.laneHeight - scene.scrollTop;
}

export interface Hit {
  lane: Lane;
  index: number;
  track: PlacedTrack;
  /** One event, or else a crowd of `count`. */
  span?: SpanTuple;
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

/** What is at a point, or failing that within reach of it. What is drawn later wins. */
export function hitAt(scene: Scene, x: number, y: number): Hit | undefined {
  const index = Math.floor((y + scene.scrollTop) / scene.laneHeight);
  const lane = scene.data.lanes[index - scene.data.first];
  const down = y - laneTop(scene, index);
  let best: Hit | undefined;
  let nearest = REACH;
  for (const track of scene.tracks) {
    const height = track.style === "tick" ? REACH + 1 : track.height;
    if (!lane || down < track.top - 1 || down > track.top + height) continue;
    for (const hit of hitsOf(lane, index, track)) {
      const [left, right] = [xOf(scene, hit.startNs), xOf(scene, hit.startNs + hit.lengthNs)];
      // A thin thing is worth more than a wide one that the pointer happens to be in.
      const distance = Math.max(left - x, x - right, right - left > 2 * REACH ? 2 : 0);
      if (distance <= nearest) [best, nearest] = [hit, distance];
    }
  }
  return best;
}
