// The spreadsheet's rows, of which only those in view exist.
import type { JSX } from "preact";
import type { Sheet, SheetColumn, SheetRow } from "../api/counter_types";
import { type Changes, go } from "../state/address";
import { timeText } from "../state/query";
import { andWhereabouts, taskKey } from "../state/ranks";
import { moment } from "../ui/format";
import { LiveLink } from "../ui/LiveLink";
import { describeColumn, explainCell, formatCell } from "./cells";

export const ROW_HEIGHT = 24;
const CHARACTER_PIXELS = 7.4;
const LEAST_CHARACTERS = 10;

function widthOf(column: SheetColumn): number {
  const total = formatCell(column, column.total, column.marks);
  return Math.max(LEAST_CHARACTERS, column.name.length, total.length) * CHARACTER_PIXELS + 20;
}

function filterOf(row: SheetRow): Changes | undefined {
  if (row.cpu !== undefined) return row.host ? { cpu: row.cpu, host: row.host } : { cpu: row.cpu };
  if (row.tid !== undefined) return { thread: taskKey(row.tid, row) };
  return row.pid === undefined ? undefined : { process: taskKey(row.pid, row) };
}

function Narrow(props: { changes?: Changes; title: string; text: string }): JSX.Element {
  const { changes, title, text } = props;
  return (
    <div class="cut" role="rowheader">
      {changes ? (
        <LiveLink
          title={title}
          onClick={() => {
            go(changes);
          }}
        >
          {text}
        </LiveLink>
      ) : (
        text
      )}
    </div>
  );
}

export function SheetTable(props: {
  sheet: Sheet;
  hasTimes: boolean;
  /** What a row is of, if of anything. */
  lane?: string;
}): JSX.Element {
  const { sheet, hasTimes, lane } = props;
  const shown = [...sheet.columns.entries()].filter(([, column]) => column.available);
  const widths = [
    ...(hasTimes ? [140] : []),
    ...(lane ? [lane === "CPU" ? 84 : 190] : []),
    ...shown.map(([, column]) => widthOf(column)),
  ];
  return (
    <div role="table" style={{ "--columns": widths.map((width) => `${width}px`).join(" ") }}>
      <div class="table-head" role="row">
        {hasTimes && <div role="columnheader">Seconds</div>}
        {lane && <div role="columnheader">{lane}</div>}
        {shown.map(([, column]) => (
          <div key={column.name} class="figure" role="columnheader" title={describeColumn(column)}>
            {column.name}
          </div>
        ))}
      </div>
      <div class="table-body" style={{ height: `${sheet.count * ROW_HEIGHT}px` }}>
        {sheet.rows.map((row, offset) => (
          <div
            key={sheet.first + offset}
            class="table-row"
            role="row"
            style={{ top: `${(sheet.first + offset) * ROW_HEIGHT}px` }}
          >
            {hasTimes && (
              <Narrow
                changes={{
                  from: timeText(row.start_ns),
                  to: timeText(row.end_ns),
                  frame: undefined,
                  view: "heavy",
                }}
                title="Show the functions that ran in this interval"
                text={`${moment(row.start_ns, 1e6)} – ${moment(row.end_ns, 1e6)}`}
              />
            )}
            {lane && (
              <Narrow
                changes={filterOf(row)}
                title="Show only this one"
                text={
                  [row.name, row.cpu ?? row.tid ?? row.pid].join(" ").trim() + andWhereabouts(row)
                }
              />
            )}
            {shown.map(([index, column]) => {
              const [value, marks] = [row.values[index] ?? null, row.marks[index] ?? 0];
              return (
                <div
                  key={column.name}
                  class={value ? "cut figure" : "cut figure muted"}
                  role="cell"
                  title={explainCell(value, marks)}
                >
                  {formatCell(column, value, marks)}
                </div>
              );
            })}
          </div>
        ))}
      </div>
    </div>
  );
}
