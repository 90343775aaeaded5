// Every event, of which only those in view are asked for.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Values } from "../api/client";
import type { TraceEvent } from "../api/trace_types";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { type Address, amend } from "../state/address";
import { stepOf, useKeys } from "../state/keys";
import { andWhereabouts } from "../state/ranks";
import { askEvents, numberIn, showOnTimeline, shownTypes, typeList } from "../state/trace";
import { classes, count, moment } from "../ui/format";
import { Failure, Message } from "../ui/Message";
import { SearchBox } from "../ui/SearchBox";
import { ShortName } from "../ui/ShortName";
import { Inspector, lasted } from "./Inspector";
import { TraceHead } from "./TraceHead";
import { TypeIcon, TypeToggles } from "./TypeToggles";
import { useLongList } from "./use_long_list";

const ROW_HEIGHT = 24;
const HEAD_HEIGHT = 28;
const PAGE = 50; // rows are asked for in such steps, with one to spare on each side

function Cells({ event }: { event: TraceEvent }): JSX.Element {
  return (
    <>
      <span class="cut number muted">{moment(event.time_ns)}</span>
      <span class="cut number">{lasted(event)}</span>
      <span class="cut number muted">{event.tid > 0 && event.cpu}</span>
      <span class="cut">
        {event.thread}{" "}
        <span class="muted">{event.tid > 0 && `${event.tid}${andWhereabouts(event)}`}</span>
      </span>
      <span class="cut muted">
        <TypeIcon type={event.type} /> {event.type}
      </span>
      <b class="cut">{event.name !== event.type && event.name}</b>
      <span class="cut" title={event.details ?? undefined}>
        {event.details}
      </span>
      <span class={classes("cut", { failed: event.result?.startsWith("-E") })}>{event.result}</span>
      <span class="cut muted">{event.function && <ShortName name={event.function} />}</span>
    </>
  );
}

export function Trace({
  address,
  overview,
}: {
  address: Address;
  overview: Overview;
}): JSX.Element {
  const sort = address.get("sort");
  const asking = (values: Values): string =>
    askEvents(address, {
      type: typeList(shownTypes(address, overview)),
      search: address.get("find"),
      sort,
      ...values,
    });
  const [total, setTotal] = useState(0);
  const list = useLongList(total, ROW_HEIGHT, HEAD_HEIGHT);
  const top = Math.floor(list.offset / ROW_HEIGHT);
  const first = Math.max(0, Math.floor(top / PAGE) - 1) * PAGE;
  const wanted = (Math.ceil(list.pageRows / PAGE) + 3) * PAGE;
  const { data, error, status, isLoading } = useAnswer("events", asking({ first, count: wanted }));
  const event = numberIn(address, "event");
  useLayoutEffect(() => {
    if (data) setTotal(data.count);
  }, [data]);

  // Another list starts at the event that was selected when it was asked for, or else at its top.
  const listKey = asking({});
  const sought = useRef({ listKey, event });
  if (sought.current.listKey !== listKey) sought.current = { listKey, event };
  const { data: found } = useAnswer("events", asking({ event: sought.current.event, count: 0 }));
  const [cursor, setCursor] = useState<number | undefined>(undefined);
  const isSized = found?.count === total;
  useLayoutEffect(() => {
    if (!isSized) return;
    setCursor(undefined);
    list.reveal(found.index ?? 0);
  }, [found, isSized]);

  // A key may lead to a row that has not come yet.
  const reached =
    cursor === undefined || !data || isLoading ? undefined : data.rows[cursor - data.first];
  useLayoutEffect(() => {
    if (!reached) return;
    amend({ event: reached.id });
    setCursor(undefined);
  }, [reached]);
  const place = data?.rows.findIndex((row) => row.id === event) ?? -1;
  const move = (key: KeyboardEvent): void => {
    const next = stepOf(
      key,
      cursor ?? (data && place >= 0 ? data.first + place : top - 1),
      total,
      list.pageRows,
    );
    setCursor(next);
    list.reveal(next);
  };
  useKeys({
    vertical: move,
    page: move,
    toTimeline() {
      if (data?.rows[place]) showOnTimeline(data.rows[place]);
    },
  });

  const rows = data?.rows.map((row, offset) => [row, data.first + offset] as const) ?? [];
  return (
    <>
      <div class="views">
        <div class="page-controls">
          <SearchBox
            name="find"
            text={address.get("find")}
            label="Search events"
            placeholder="Name, path, error, function"
          />
          <output class="muted">{data && count(data.count, "row")}</output>
          <span class="gap" />
          <TypeToggles address={address} overview={overview} />
        </div>
        <div
          class="table trace"
          ref={list.viewport.ref}
          role="grid"
          aria-label="Events"
          aria-rowcount={total}
          onWheel={list.onWheel}
          {...status}
        >
          <TraceHead sort={sort} />
          {error && <Failure error={error} />}
          {data?.count === 0 && <Message icon="search" title="No event passes these filters" />}
          <div class="table-body" style={{ height: `${list.height}px` }}>
            <div class="table-window">
              {rows
                .filter(([, index]) => index >= top && index <= top + list.pageRows + 1)
                .map(([row, index]) => (
                  <div
                    key={row.id}
                    class="table-row"
                    role="row"
                    aria-rowindex={index + 1}
                    aria-selected={row.id === event}
                    style={{ top: `${index * ROW_HEIGHT - list.offset}px` }}
                    onMouseDown={() => {
                      amend({ event: row.id });
                    }}
                    onDblClick={() => {
                      showOnTimeline(row);
                    }}
                  >
                    <Cells event={row} />
                  </div>
                ))}
            </div>
          </div>
        </div>
      </div>
      <Inspector
        address={address}
        hint="Select an event for its details and its stack. Double-click it to see it on the timeline."
      />
    </>
  );
}
