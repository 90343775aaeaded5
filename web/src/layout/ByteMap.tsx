// A struct drawn to scale, with a row for each cache line.
import type { JSX } from "preact";
import type { Field, Struct } from "../api/layout_types";
import { classes, count } from "../ui/format";
import { linesOf } from "./lines";

const LEAST_LABELLED_PART = 1 / 20;
const TICK_BYTES = 8;

/** The field under the pointer, in any part of the page. */
export interface Pointing {
  pointed?: number;
  onPoint: (field?: number) => void;
}

/** From 0 to 1. The root lets a field with a tenth of the heat still be seen. */
export function warmth(field: Field, struct: Struct): number {
  const most = struct.fields.reduce((heaviest, each) => Math.max(heaviest, each.weight), 1);
  return Math.max(Math.sqrt(field.weight / most), field.hot ? 0.16 : 0);
}

export function ByteMap(props: Pointing & { struct: Struct; isTighter: boolean }): JSX.Element {
  const { struct } = props;
  const width = struct.cache_line_bytes;
  const percent = (bytes: number): string => `${(100 * bytes) / width}%`;
  return (
    <div class="byte-map" role="img" aria-label={`The bytes of ${struct.name}, by cache line`}>
      <span />
      <div class="byte-ruler">
        {Array.from({ length: Math.floor(width / TICK_BYTES) }, (_, tick) => (
          <span key={tick} style={{ left: percent(tick * TICK_BYTES) }}>
            {tick ? `+${tick * TICK_BYTES}` : ""}
          </span>
        ))}
      </div>
      {linesOf(struct, props.isTighter).map((line) => (
        <>
          <span class="number muted">{count(line.offset)}</span>
          <div class={classes("cache-line", { repeated: line.repeats > 1 })}>
            {line.parts.map((part) => {
              const field = part.field === undefined ? undefined : struct.fields[part.field];
              const size = part.end - part.start;
              const label = line.repeats > 1 ? ` · ${count(line.repeats, "line")}` : "";
              return (
                <span
                  key={part.start}
                  class={classes(`bytes bytes-${field?.kind ?? "padding"}`, {
                    hot: field?.hot,
                    pointed: !!field && part.field === props.pointed,
                  })}
                  style={{
                    left: percent(part.start),
                    width: percent(size),
                    "--warmth": field ? warmth(field, struct) : 0,
                  }}
                  title={field ? `${field.name}: ${count(field.size, "byte")}` : "padding"}
                  onPointerEnter={() => {
                    props.onPoint(part.field);
                  }}
                  onPointerLeave={() => {
                    props.onPoint();
                  }}
                >
                  {field && size >= width * LEAST_LABELLED_PART && (
                    <span class="cut">{field.name + label}</span>
                  )}
                </span>
              );
            })}
          </div>
        </>
      ))}
    </div>
  );
}
