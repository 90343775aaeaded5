// A sortable table without nesting. It draws only the rows in view, and may have no others at hand.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Answer } from "../api/use_answer";
import { type Address, go } from "../state/address";
import { stepOf, useKeys } from "../state/keys";
import { HEAD_HEIGHT, ROW_HEIGHT } from "../table/columns";
import { classes } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Failure, Loading } from "../ui/Message";
import { keepFocus } from "../ui/Popover";
import { type Viewport, rowsIn, scrollToRow } from "../ui/viewport";

export interface Column<Row> {
  title: string;
  help?: string;
  /** In pixels; the one without takes what the others leave. */
  width?: number;
  isText?: boolean;
  isCentred?: boolean;
  /** Of those that have this, the highest goes first where the table is narrow. */
  spare?: number;
  /** Its name in the address, if the table can be sorted by it. */
  order?: string;
  /** For a table that the page sorts. */
  rank?: (row: Row) => number | string;
  cell: (row: Row, width: number) => ComponentChildren;
}

export interface Sorting {
  /** The parameter of the address. */
  name: string;
  order?: string;
  isReversed: boolean;
}

const NARROWEST_REST = 300;

export function sortingOf(address: Address, name: string, usual?: string): Sorting {
  const text = address.get(name);
  return { name, order: text?.replace(/^-/, "") ?? usual, isReversed: !!text?.startsWith("-") };
}

/** Numbers fall and text rises, unless it is reversed. */
export function sorted<Row>(rows: Row[], columns: Column<Row>[], sorting: Sorting): Row[] {
  const rank = columns.find((column) => column.order && column.order === sorting.order)?.rank;
  if (!rank) return rows;
  return rows.toSorted((left, right) => {
    const [a, b] = [rank(left), rank(right)];
    const order = typeof a === "string" ? a.localeCompare(String(b)) : Number(b) - a || 0;
    return sorting.isReversed ? -order : order;
  });
}

function fitting<Row>(columns: Column<Row>[], room: number): Column<Row>[] {
  const needed = columns.reduce((sum, column) => sum + (column.width ?? NARROWEST_REST), 0);
  const spare = Math.max(...columns.map((column) => column.spare ?? 0));
  if (needed <= room || !spare) return columns;
  return fitting(
    columns.filter((column) => column.spare !== spare),
    room,
  );
}

function Head<Row>(props: { columns: Column<Row>[]; sorting?: Sorting }): JSX.Element {
  const { sorting } = props;
  return (
    <div class="table-head" role="row">
      {props.columns.map(({ title, help, order, isText = false, isCentred }) => {
        const isSorted = !!order && order === sorting?.order;
        const falls = isText === sorting?.isReversed;
        return (
          <div
            key={title}
            role="columnheader"
            class={isCentred ? "centred" : isText ? undefined : "of-numbers"}
            title={help}
            aria-sort={isSorted ? (falls ? "descending" : "ascending") : undefined}
          >
            {order && sorting ? (
              <button
                type="button"
                onMouseDown={keepFocus}
                onClick={() => {
                  go({ [sorting.name]: isSorted && !sorting.isReversed ? `-${order}` : order });
                }}
              >
                <span class="cut">{title}</span>
                {isSorted && <Icon name={falls ? "down" : "up"} />}
              </button>
            ) : (
              <span class="cut">{title}</span>
            )}
          </div>
        );
      })}
    </div>
  );
}

interface Props<Row> {
  label: string;
  viewport: Viewport;
  answer: Answer<unknown>;
  columns: Column<Row>[];
  sorting?: Sorting;
  rows: Row[];
  /** Where `rows` are only a window of all. */
  window?: { first: number; count: number };
  /** It is as high as its rows, and does not scroll. */
  isShort?: boolean;
  selectedIndex?: number;
  hasKeys?: boolean;
  onSelect?: (row: Row) => void;
  onOpen?: (row: Row) => void;
  onMenu?: (row: Row, event: MouseEvent) => void;
  /** What stands in place of no rows. */
  children?: ComponentChildren;
}

function useRowKeys<Row>(props: Props<Row>, first: number, count: number): void {
  const { viewport, rows, selectedIndex } = props;
  const [top, bottom] = rowsIn(viewport, ROW_HEIGHT);
  useLayoutEffect(() => {
    if (selectedIndex !== undefined) scrollToRow(viewport, selectedIndex, ROW_HEIGHT, HEAD_HEIGHT);
  }, [selectedIndex]);
  // A key may lead to a row that has yet to be fetched.
  const [wanted, setWanted] = useState<number | undefined>(undefined);
  const moveTo = (index: number): void => {
    const row = rows[index - first];
    setWanted(row ? undefined : index);
    if (row) props.onSelect?.(row);
    else scrollToRow(viewport, index, ROW_HEIGHT, HEAD_HEIGHT);
  };
  useLayoutEffect(() => {
    if (wanted !== undefined && rows[wanted - first]) moveTo(wanted);
  });
  const move = (event: KeyboardEvent): void => {
    if (count) moveTo(stepOf(event, wanted ?? selectedIndex ?? top - 1, count, bottom - top - 2));
  };
  useKeys(props.hasKeys ? { vertical: move, page: move } : {});
}

export function Grid<Row>(props: Props<Row>): JSX.Element {
  const { viewport, rows, selectedIndex, answer } = props;
  const { first, count } = props.window ?? { first: 0, count: rows.length };
  const [top, bottom] = rowsIn(viewport, ROW_HEIGHT);
  const columns = fitting(props.columns, viewport.width);
  const fixedWidth = columns.reduce((sum, column) => sum + (column.width ?? 0), 0);
  const rest = Math.max(NARROWEST_REST, viewport.width - fixedWidth);
  useRowKeys(props, first, count);
  const from = Math.max(first, top - 2);
  return (
    <div
      ref={viewport.ref}
      class={classes("table grid", { short: props.isShort })}
      role="grid"
      tabIndex={0}
      aria-label={props.label}
      aria-rowcount={count + 1}
      {...answer.status}
      style={{
        "--columns": columns.map((column) => `${column.width ?? rest}px`).join(" "),
        "--height": `${HEAD_HEIGHT + count * ROW_HEIGHT + 2}px`,
      }}
    >
      <Head columns={columns} sorting={props.sorting} />
      <div class="table-body" role="rowgroup" style={{ height: `${count * ROW_HEIGHT}px` }}>
        {rows.slice(from - first, Math.max(0, bottom + 2 - first)).map((row, offset) => (
          <div
            key={from + offset}
            role="row"
            class="table-row"
            style={{ top: `${(from + offset) * ROW_HEIGHT}px` }}
            aria-rowindex={from + offset + 2}
            aria-selected={from + offset === selectedIndex}
            onMouseDown={() => props.onSelect?.(row)}
            onDblClick={() => props.onOpen?.(row)}
            onContextMenu={(event) => props.onMenu?.(row, event)}
          >
            {columns.map((column) => (
              <span key={column.title} role="gridcell" class={column.isText ? "" : "number"}>
                {column.cell(row, column.width ?? rest)}
              </span>
            ))}
          </div>
        ))}
      </div>
      {answer.error && <Failure error={answer.error} />}
      {!answer.data && !answer.error && <Loading what="Comparing" />}
      {!!answer.data && !count && props.children}
    </div>
  );
}
