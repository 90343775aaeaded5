// Blocks by size or by lifetime. Each bar is labelled with its range.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Bucket } from "../api/heap_types";
import type { Address } from "../state/address";
import { useHeapReport } from "../state/heap";
import { Card } from "../summary/Card";
import { classes, share, size, tally } from "../ui/format";
import { sum } from "../ui/numbers";
import type { Point } from "../ui/Popover";
import { barStyle } from "../ui/Share";
import { Tooltip } from "../ui/Tooltip";
import { useViewport } from "../ui/viewport";

const LABEL_PIXELS = 56;
const WIDEST_BAR_PIXELS = 110;
const SHARE_PIXELS = 44;
const NOTABLE_SHARE = 0.03;

export type Measure = "count" | "bytes";

interface Props {
  by: Measure;
  estimated: boolean;
}

/** Narrow bars have room for fewer and shorter labels. */
function labelOf(part: number, whole: number, barWidth: number): string {
  if (part && barWidth >= SHARE_PIXELS) return share(part, whole);
  const percent = Math.round((100 * part) / whole);
  if (part <= whole * NOTABLE_SHARE) return "";
  return percent === 100 && part < whole ? ">99%" : `${percent}%`;
}

function Bars(props: Props & { rows: Bucket[] }): JSX.Element {
  const { rows, by } = props;
  const { ref, width } = useViewport();
  const [hover, setHover] = useState<{ at: Point; row: Bucket } | undefined>(undefined);
  const total = (measure: Measure): number => sum(rows.map((row) => row[measure]));
  const tallest = Math.max(...rows.map((row) => row[by]));
  const barWidth = Math.min(WIDEST_BAR_PIXELS, Math.max(1, width) / rows.length);
  const labelStep = Math.ceil(LABEL_PIXELS / barWidth);
  const describe = (row: Bucket, measure: Measure): string =>
    `${measure === "count" ? tally(row.count, props, "block") : size(row.bytes, props)}, ${share(row[measure], total(measure))}`;
  return (
    <div
      class="histogram"
      role="list"
      ref={ref}
      onPointerLeave={() => {
        setHover(undefined);
      }}
    >
      {rows.map((row, index) => (
        <div
          key={row.name}
          role="listitem"
          aria-label={`${row.name}: ${describe(row, by)}`}
          class={classes("bucket", { endless: row.from === null, empty: !row[by] })}
          style={{ ...barStyle(row[by], tallest), maxWidth: WIDEST_BAR_PIXELS }}
          onPointerMove={(event) => {
            setHover({ at: { x: event.x, y: event.y }, row });
          }}
        >
          <div>
            <span>{labelOf(row[by], total(by), barWidth)}</span>
          </div>
          {(row.from === null || index % labelStep === 0) && (
            <label>{row.name.replace(/ (?=to |in )/, "\n")}</label>
          )}
        </div>
      ))}
      {hover && (
        <Tooltip at={hover.at}>
          <b>{hover.row.name}</b>
          <p>{describe(hover.row, "count")}</p>
          <p>{describe(hover.row, "bytes")}</p>
        </Tooltip>
      )}
    </div>
  );
}

export function Histogram(
  props: Props & { address: Address; view: string; title: string; note: string },
): JSX.Element {
  const answer = useHeapReport<Bucket>(props.address, props.view);
  return (
    <Card {...props} answer={answer}>
      {(rows) => <Bars {...props} rows={rows} />}
    </Card>
  );
}
