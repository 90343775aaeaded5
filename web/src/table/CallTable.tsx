// A call tree as a table. It fetches and draws only the rows around those in view.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { parameters } from "../api/client";
import type { TreeKind } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { miningKeys, openFunctionMenu } from "../profile/FunctionMenu";
import { type Address, amend, go } from "../state/address";
import { type Handlers, stepOf, useKeys } from "../state/keys";
import { ask } from "../state/query";
import { expand, parentOf, selecting, selectionOf, showCode } from "../state/selection";
import { Failure, Loading, Message } from "../ui/Message";
import { below } from "../ui/Popover";
import { rowsIn, scrollToRow, useViewport } from "../ui/viewport";
import {
  HEAD_HEIGHT,
  NARROWEST_NAME,
  type Order,
  ROW_HEIGHT,
  columnsOf,
  fittingColumns,
  orderOf,
} from "./columns";
import { type PlacedRow, indenter, placeRows } from "./rows";
import { TableHead } from "./TableHead";
import { TableRow } from "./TableRow";

// Rows are fetched in blocks, so that scrolling a little asks for nothing.
const BLOCK = 50;
const KEPT_FOR_NAME = 240;

function rowKeys(kind: TreeKind, row: PlacedRow | undefined, selectNext: () => void): Handlers {
  return {
    ...miningKeys(row),
    hottest() {
      expand(kind, "hottest", row?.path ?? "");
    },
    subtree() {
      expand(kind, "all", row?.path ?? "");
    },
    collapse() {
      go({ [`open-${kind}`]: "", ...selecting(kind, row?.path.split(".")[0] ?? "") });
    },
    horizontal(event) {
      const opens = event.key === "ArrowRight";
      if (row?.has_children && row.open !== opens) expand(kind, opens ? "open" : "close", row.path);
      else if (!row || (opens && row.open)) selectNext();
      else if (!opens && row.depth) amend(selecting(kind, parentOf(row.path)));
    },
    code() {
      if (row) showCode(row.id);
    },
    menu() {
      const name = document.querySelector(`#${kind}-row-${row?.index ?? ""} .name`);
      if (row && name) openFunctionMenu(row, below(name));
    },
  };
}

export function CallTable(props: {
  kind: TreeKind;
  address: Address;
  isActive: boolean;
}): JSX.Element {
  const { kind, address } = props;
  const viewport = useViewport();
  const [widths, setWidths] = useState<Partial<Record<Order, number>>>({});
  const sort = address.get(`sort-${kind}`) ?? "";
  const isReversed = sort.startsWith("-");
  const order = orderOf(kind, sort.slice(Number(isReversed)));
  const search = address.get("search");
  const selection = selectionOf(address);
  const path = selection?.kind === kind ? selection.path : undefined;

  const [top, bottom] = rowsIn(viewport, ROW_HEIGHT);
  const first = Math.max(0, Math.floor(top / BLOCK) - 1) * BLOCK;
  const count = (Math.ceil(innerHeight / ROW_HEIGHT / BLOCK) + 3) * BLOCK;
  const question = {
    tree: kind,
    sort: order,
    reversed: Number(isReversed),
    search,
    open: address.get(`open-${kind}`),
  };
  // The server is asked where the selection is only if the rows at hand cannot tell.
  const located = useRef<{ asked?: string; path?: string; rows: PlacedRow[] }>({
    rows: [],
  }).current;
  const asked = ask(address, question);
  if (located.asked !== asked || !located.rows.some((row) => row.path === path))
    located.path = path;
  const { data, error, isLoading, status } = useAnswer(
    "rows",
    `${asked}&${parameters([], { path: located.path, first, count })}`,
  );
  const rows = useMemo(() => (data ? placeRows(data) : []), [data]);
  const isTime = data?.ns_per_unit !== 0;
  const columns = useMemo(
    () => fittingColumns(columnsOf(kind, data?.ratios, isTime), viewport.width, order),
    [kind, data?.ratios, isTime, viewport.width, order],
  );
  Object.assign(located, { asked, rows });
  const selected = rows.find((row) => row.path === path);
  const index = selected?.index ?? (isLoading || located.path !== path ? undefined : data?.index);

  // Follow the selection when it or its place changes, and not when the user scrolls away from it.
  const followed = useRef("");
  useLayoutEffect(() => {
    const place = `${path ?? ""} ${index ?? ""}`;
    if (index === undefined || followed.current === place) return;
    followed.current = place;
    scrollToRow(viewport, index, ROW_HEIGHT, HEAD_HEIGHT);
  });

  // A key may lead to a row that has yet to be fetched.
  const [wanted, setWanted] = useState<number | undefined>(undefined);
  const moveTo = (target: number): void => {
    const row = rows.find((candidate) => candidate.index === target);
    setWanted(row ? undefined : target);
    if (row) amend(selecting(kind, row.path));
    else scrollToRow(viewport, target, ROW_HEIGHT, HEAD_HEIGHT);
  };
  useLayoutEffect(() => {
    if (wanted !== undefined && rows.some((row) => row.index === wanted)) moveTo(wanted);
  });
  const move = (event: KeyboardEvent): void => {
    if (data?.count)
      moveTo(stepOf(event, wanted ?? index ?? top - 1, data.count, bottom - top - 2));
  };
  const selectNext = (): void => {
    moveTo(index === undefined ? top : index + 1);
  };
  useKeys(
    props.isActive ? { vertical: move, page: move, ...rowKeys(kind, selected, selectNext) } : {},
  );

  const sizes = columns.map((column) => widths[column.order] ?? column.width);
  const fixedWidth = sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
  const nameWidth = widths.name ?? Math.max(NARROWEST_NAME, viewport.width - fixedWidth);
  const shown = rows.filter((row) => row.index >= top - 2 && row.index < bottom + 2);
  const indent = indenter(shown, Math.max(nameWidth - KEPT_FOR_NAME, nameWidth / 3));
  return (
    <div
      ref={viewport.ref}
      class="table"
      role="treegrid"
      tabIndex={0}
      aria-label={kind}
      aria-rowcount={(data?.count ?? 0) + 1}
      aria-activedescendant={selected && `${kind}-row-${selected.index}`}
      {...status}
      style={{ "--columns": sizes.map((size) => `${size ?? nameWidth}px`).join(" ") }}
      onFocus={(event) => {
        if (path === undefined && event.currentTarget.matches(":focus-visible")) moveTo(top);
      }}
    >
      <TableHead
        columns={columns}
        order={order}
        isReversed={isReversed}
        onSort={(by, reverses) => {
          if (path === undefined) viewport.ref.current?.scrollTo({ top: 0 });
          go({ [`sort-${kind}`]: reverses ? `-${by}` : by });
        }}
        onResize={(column, width) => {
          setWidths((old) => ({ ...old, [column]: width }));
        }}
      />
      <div
        class="table-body"
        role="rowgroup"
        style={{ height: `${(data?.count ?? 0) * ROW_HEIGHT}px` }}
      >
        {data &&
          shown.map((row) => (
            <TableRow
              key={row.index}
              row={row}
              kind={kind}
              columns={columns}
              scale={data}
              indent={indent(row.depth)}
              nameWidth={nameWidth}
              search={search}
              isSelected={row === selected}
              isEcho={row !== selected && row.id === selection?.id}
            />
          ))}
      </div>
      {error && <Failure error={error} />}
      {!data && !error && <Loading what="Adding up" />}
      {data?.count === 0 && search && (
        <Message icon="search" title="No function matches" detail="Escape clears the search." />
      )}
    </div>
  );
}
