// The tracks of a lane, in the order that they are drawn. To add one, give it a row here and one in
// src/server/track_json.c.
import type { EventType } from "../api/trace_types";
import { GOLDEN_ANGLE } from "../ui/palette";

export interface Colours {
  isDark: boolean;
  /** What the shades of runs stand for. */
  colouring: string;
}

export interface Track {
  type: EventType;
  title: string;
  noun: string;
  /** Tracks of one band share their height in the lane. */
  band: number;
  style: "bar" | "line" | "tick" | "icon";
  /** An SVG path in a box of 10 by 10. */
  icon: string;
  colour: (shade: number, colours: Colours) => string;
  /** For merged events, where the colour of one would pass for that of all. */
  crowdHue?: number;
  /** The metric that weighs its stacks. */
  metric?: string;
}

export const BAND_HEIGHTS = [22, 16, 16];

export function ink(hue: number, { isDark }: Pick<Colours, "isDark">, chroma = 0.15): string {
  return `oklch(${isDark ? 0.74 : 0.58} ${chroma} ${hue})`;
}

/** Pale enough for the page's text to stand on. */
function fill(hue: number, { isDark }: Colours, chroma = 0.115): string {
  return `oklch(${isDark ? 0.52 : 0.78} ${chroma} ${hue})`;
}

// By why a run ended: unknown, blocked, preempted, slice used, yielded, throttled, exec, exit.
const REASON_HUES = [undefined, 250, 50, 95, 190, 15, 305, 150];
// By a fault's kind: other, zero-fill, copy-on-write, page-cache-hit, page-in.
const FAULT_HUES = [undefined, 305, 345, 190, 50];
const NICE_0 = 121;
const FIRST_READY = 4;

function runColour(shade: number, colours: Colours): string {
  let hue: number | undefined = (250 + shade * GOLDEN_ANGLE) % 360;
  if (colours.colouring === "reason") hue = REASON_HUES[shade];
  // From green for the nicest, through blue, to red for real time.
  if (colours.colouring === "priority")
    hue = shade
      ? 250 + Math.sign(NICE_0 - shade) * 30 + Math.min(21, NICE_0 - shade) * 4.5
      : undefined;
  return fill(hue ?? 0, colours, hue === undefined ? 0 : undefined);
}

export const TRACKS: readonly Track[] = [
  {
    type: "wait",
    title: "Waits",
    noun: "wait",
    band: 0,
    style: "line",
    icon: "M0 4h10v2H0z",
    colour: (shade, colours) =>
      shade >= FIRST_READY ? ink(65, colours) : `oklch(${colours.isDark ? 0.48 : 0.8} 0.015 260)`,
    metric: "wall-ns",
  },
  {
    type: "run",
    title: "Runs",
    noun: "run",
    band: 0,
    style: "bar",
    icon: "M0 1h10v8H0z",
    colour: runColour,
    metric: "wall-ns",
  },
  {
    type: "sample",
    title: "Samples",
    noun: "sample",
    band: 0,
    style: "tick",
    icon: "M4 1h2v8H4z",
    colour: (_, colours) => `oklch(${colours.isDark ? 0.82 : 0.38} 0.03 260)`,
    crowdHue: 260,
    metric: "cpu-ns",
  },
  {
    type: "syscall",
    title: "System calls",
    noun: "system call",
    band: 1,
    style: "icon",
    icon: "M5 1a4 4 0 1 0 0 8 4 4 0 0 0 0-8z",
    colour: (failed, colours) => (failed ? ink(25, colours, 0.19) : ink(155, colours, 0.13)),
    crowdHue: 155,
    metric: "syscall-ns",
  },
  {
    type: "interrupt",
    title: "Interrupts",
    noun: "interrupt",
    band: 2,
    style: "icon",
    icon: "M7 0 1 6h3.5L3 10l6-6H5.5z",
    colour: (_, colours) => ink(90, colours, 0.13),
    crowdHue: 90,
  },
  {
    type: "fault",
    title: "Faults",
    noun: "page fault",
    band: 2,
    style: "icon",
    icon: "M5 .3 9.7 5 5 9.7.3 5z",
    colour: (kind, colours) => ink(FAULT_HUES[kind] ?? 305, colours, kind ? undefined : 0.03),
    crowdHue: 305,
    metric: "faults",
  },
  {
    type: "page-out",
    title: "Page-outs",
    noun: "page-out",
    band: 2,
    style: "icon",
    icon: "M.5 1h9L5 9.5z",
    colour: (_, colours) => ink(25, colours),
    crowdHue: 25,
    metric: "page-outs",
  },
];

/** The shade of merged events that have no one colour. */
export const CROWD = -1;

export function colourOf(track: Track, shade: number, colours: Colours): string {
  return shade === CROWD ? fill(track.crowdHue ?? 0, colours, 0.075) : track.colour(shade, colours);
}

export function trackOf(type: string): Track | undefined {
  return TRACKS.find((track) => track.type === type);
}
