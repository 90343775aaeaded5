import type { JSX } from "preact";
import { Icon } from "../ui/Icon";
import { keepFocus } from "../ui/Popover";
import { drag } from "../ui/viewport";
import { type Column, type Order, isRatio, isText } from "./columns";

const NARROWEST = 56;
const KEY_STEP = 16;

function Resizer(props: { column: Column; onResize: (width: number) => void }): JSX.Element {
  const resize = (
    handle: HTMLElement,
    by: number,
    from = handle.parentElement?.offsetWidth ?? 0,
  ): void => {
    props.onResize(Math.max(NARROWEST, from + by));
  };
  return (
    <span
      class="resizer"
      role="separator"
      tabIndex={0}
      aria-label={`Width of ${props.column.title}`}
      onPointerDown={(press) => {
        const handle = press.currentTarget;
        const from = handle.parentElement?.offsetWidth;
        press.preventDefault();
        drag(press, (event) => {
          resize(handle, event.clientX - press.clientX, from);
        });
      }}
      onKeyDown={(event) => {
        if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
        event.preventDefault();
        resize(event.currentTarget, event.key === "ArrowLeft" ? -KEY_STEP : KEY_STEP);
      }}
    />
  );
}

export function TableHead(props: {
  columns: readonly Column[];
  order: Order;
  isReversed: boolean;
  onSort: (order: Order, isReversed: boolean) => void;
  onResize: (order: Order, width: number) => void;
}): JSX.Element {
  // Numbers fall and text rises, unless it is reversed.
  const falls = isText(props.order) === props.isReversed;
  return (
    <div class="table-head" role="row">
      {props.columns.map((column) => {
        const isSorted = column.order === props.order;
        return (
          <div
            key={column.order}
            role="columnheader"
            class={`column-${isRatio(column.order) ? "ratio" : column.order}`}
            aria-sort={isSorted ? (falls ? "descending" : "ascending") : undefined}
          >
            <button
              type="button"
              title={column.help}
              onMouseDown={keepFocus}
              onClick={() => {
                props.onSort(column.order, isSorted && !props.isReversed);
              }}
            >
              <span class="cut">{column.title}</span>
              {isSorted && <Icon name={falls ? "down" : "up"} />}
            </button>
            <Resizer
              column={column}
              onResize={(width) => {
                props.onResize(column.order, width);
              }}
            />
          </div>
        );
      })}
    </div>
  );
}
