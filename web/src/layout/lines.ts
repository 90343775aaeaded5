// Cuts a struct into cache lines, and each field into its part of each.
import type { Field, Struct } from "../api/layout_types";

/** Where a field, or a gap, is in one order of its struct. In bytes, of which a bit is an eighth. */
interface Span {
  start: number;
  end: number;
  /** The index of the field; undefined for padding. */
  field?: number;
}

export interface Line {
  offset: number;
  /** More than 1 where a single field fills them all. */
  repeats: number;
  /** From the start of the line. */
  parts: Span[];
}

const MOST_LINES = 400;

function spanOf(field: Field, index: number, isTighter: boolean): Span {
  const offset = isTighter ? (field.tighter_offset ?? field.offset) : field.offset;
  const start = offset + (field.bit_offset ?? 0) / 8;
  return { start, end: start + (field.bit_size ?? 8 * field.size) / 8, field: index };
}

/** Without overlaps: of a union's members, the heaviest shows, and the others where they go on. */
function spansOf(struct: Struct, size: number, isTighter: boolean): Span[] {
  const weightOf = (span: Span): number => struct.fields[span.field ?? 0]?.weight ?? 0;
  const placed = struct.fields
    .flatMap((field, index) => (field.kind === "padding" ? [] : spanOf(field, index, isTighter)))
    .sort((a, b) => a.start - b.start || weightOf(b) - weightOf(a) || b.end - a.end);
  const spans: Span[] = [];
  let end = 0;
  for (const span of [...placed, { start: size, end: size }]) {
    if (span.start > end) spans.push({ start: end, end: span.start });
    if (span.end > Math.max(end, span.start))
      spans.push({ ...span, start: Math.max(end, span.start) });
    end = Math.max(end, span.end);
  }
  return spans;
}

export function linesOf(struct: Struct, isTighter: boolean): Line[] {
  const width = struct.cache_line_bytes;
  const size = isTighter ? (struct.tighter_size ?? struct.size) : struct.size;
  const lines: Line[] = [];
  for (const span of spansOf(struct, size, isTighter)) {
    for (let at = span.start; at < span.end && lines.length <= MOST_LINES;) {
      const offset = Math.floor(at / width) * width;
      const whole = at === offset ? Math.floor((span.end - at) / width) : 0;
      const repeats = whole > 2 ? whole : 1;
      if (lines.at(-1)?.offset !== offset) lines.push({ offset, repeats, parts: [] });
      const end = Math.min(span.end - offset, width);
      lines.at(-1)?.parts.push({ start: at - offset, end, field: span.field });
      at = offset + (repeats - 1) * width + end;
    }
  }
  return lines;
}
