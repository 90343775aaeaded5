// What the source and the assembly share: rows shaded by cost, of which only those in view exist.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { AdviceMark } from "../advice/Piece";
import type { Callee, Code, Listing, Tally } from "../api/code_types";
import { amend } from "../state/address";
import { stepOf, useKeys } from "../state/keys";
import { showCode } from "../state/selection";
import { classes, share, weight } from "../ui/format";
import { keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { rowsIn, scrollToRow, useViewport } from "../ui/viewport";
import type { Token } from "./highlight";
import { HotBar } from "./HotBar";
import type { PaneRow } from "./rows";

export const LINE_HEIGHT = 20;

export function Tokens({ tokens }: { tokens: readonly Token[] }): JSX.Element {
  return (
    <>
      {tokens.map(([text, kind]) =>
        kind && text ? <span class={`token-${kind}`}>{text}</span> : text,
      )}
    </>
  );
}

export function FunctionLink(props: {
  id: number;
  title: string;
  class?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <button
      type="button"
      class={props.class ?? "callee"}
      tabIndex={-1}
      title={props.title}
      onMouseDown={keepFocus}
      onClick={() => {
        showCode(props.id);
      }}
    >
      {props.children}
    </button>
  );
}

export function Callees(props: { callees?: Callee[]; listing: Listing }): JSX.Element {
  const { listing } = props;
  // An interrupt or a fault is no call.
  const verb = (callee: Callee): string =>
    callee.inlined ? "inlined" : callee.kernel && !listing.kernel ? "kernel" : "calls";
  return (
    <>
      {props.callees?.map((callee) => (
        <FunctionLink key={callee.id} id={callee.id} title={`Open ${callee.name}`}>
          {verb(callee)}{" "}
          <b class="cut">
            <ShortName name={callee.name} />
          </b>
          {callee.total > 0 && share(callee.total, listing.total)}
        </FunctionLink>
      ))}
    </>
  );
}

function Costs({ tally, code }: { tally?: Tally; code: Code }): JSX.Element {
  const loop =
    tally?.total && tally.loop !== undefined ? code.function.loops[tally.loop] : undefined;
  const titles = tally?.advice?.map((piece) => code.function.advice[piece]?.title).join("; ");
  const cell = (name: string, value = 0): JSX.Element => (
    <span class={`cost cost-${name}`} title={value ? weight(value, code) : undefined}>
      {value > 0 && share(value, code.function.total)}
    </span>
  );
  return (
    <>
      <span class="gutter">{titles && <AdviceMark title={titles} />}</span>
      {cell("self", tally?.self)}
      {cell("total", tally?.total)}
      {cell("loop", loop?.total)}
    </>
  );
}

export function Pane<Row extends PaneRow & { kind: string }>(props: {
  name: string;
  title: ComponentChildren;
  code: Code;
  rows: readonly Row[];
  /** The row to keep in view: the selected one, or the one that follows the other pane. */
  current?: Tally;
  isActive: boolean;
  isRelated: (row: Row) => boolean;
  onFollow: (tally: Tally) => void;
  children: (row: Row) => ComponentChildren;
  overlay?: (first: number, end: number, current: number) => ComponentChildren;
}): JSX.Element {
  const { rows, code, current } = props;
  const viewport = useViewport();
  const hottest = useMemo(
    () => rows.reduce((most, row) => Math.max(most, row.tally?.total ?? 0), 0),
    [rows],
  );
  const index = current ? rows.findIndex((row) => row.tally === current) : -1;
  useLayoutEffect(() => {
    if (index >= 0) scrollToRow(viewport, index, LINE_HEIGHT);
  }, [index, viewport.height]);
  const [first, end] = rowsIn(viewport, LINE_HEIGHT, 10);
  const move = (event: KeyboardEvent): void => {
    const choices = rows.filter((row) => row.tally);
    const from = choices.findIndex((row) => row.tally === current);
    amend({
      at: choices[stepOf(event, from, choices.length, Math.floor(viewport.height / LINE_HEIGHT))]
        ?.at,
    });
  };
  useKeys(props.isActive ? { vertical: move, page: move } : {});
  return (
    <section
      class={classes(`pane pane-${props.name}`, { active: props.isActive })}
      aria-label={props.name}
    >
      <header>
        <span class="gutter" />
        <span class="cost" title="In this row's own code, as a share of the function's total">
          Self
        </span>
        <span class="cost" title="With all that it calls, as a share of the function's total">
          Total
        </span>
        <span class="cost" title="The total of the innermost loop that it is in">
          Loop
        </span>
        <span class="title cut">{props.title}</span>
        <span class="basis cut">100% is this function’s total</span>
      </header>
      <div class="pane-body">
        <div ref={viewport.ref} class="scroller" tabIndex={-1}>
          <div
            role="listbox"
            aria-label={props.name}
            style={{
              height: `${rows.length * LINE_HEIGHT}px`,
              paddingTop: `${first * LINE_HEIGHT}px`,
            }}
          >
            {rows.slice(first, end).map((row, offset) => {
              const { tally } = row;
              const isSelected = props.isActive && first + offset === index;
              return (
                <div
                  key={first + offset}
                  role={tally ? "option" : undefined}
                  aria-selected={tally && isSelected}
                  class={classes(`code-row row-${row.kind}`, {
                    related: !isSelected && props.isRelated(row),
                  })}
                  style={{ "--warmth": tally?.total ? 0.12 + (0.88 * tally.total) / hottest : 0 }}
                  onMouseDown={() => {
                    if (tally) amend({ at: row.at });
                  }}
                  onDblClick={() => {
                    if (tally) props.onFollow(tally);
                  }}
                >
                  <Costs tally={tally} code={code} />
                  {props.children(row)}
                </div>
              );
            })}
            {props.overlay?.(first, end, index)}
          </div>
        </div>
        <HotBar rows={rows} rowHeight={LINE_HEIGHT} hottest={hottest} viewport={viewport} />
      </div>
    </section>
  );
}
