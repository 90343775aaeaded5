// The stretch of time that the timeline shows.
import type { Span } from "../state/query";

export const SHORTEST_NS = 1000;

// An answer reaches this far past each side, so that panning has something to show at once.
const MARGIN_CHUNKS = 2;
const CHUNK_PIXELS = 96;
const MOST_PIXELS = 8192;

export const lengthOf = (span: Span): number => span.endNs - span.startNs;

/** It is the same for windows that differ by a small pan, which then ask nothing. */
export function questionOf(
  shown: Span,
  width: number,
): { start: number; end: number; pixels: number } {
  const pixelNs = Math.max(1, Math.round(lengthOf(shown) / width));
  const chunkNs = pixelNs * CHUNK_PIXELS;
  const start = Math.max(0, Math.floor(shown.startNs / chunkNs) - MARGIN_CHUNKS) * chunkNs;
  const end = (Math.ceil(shown.endNs / chunkNs) + MARGIN_CHUNKS) * chunkNs;
  return { start, end, pixels: Math.min(MOST_PIXELS, (end - start) / pixelNs) };
}
