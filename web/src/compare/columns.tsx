// The columns that the tables of a comparison share.
import type { ComponentChildren, JSX } from "preact";
import type { Change, Matched, Presence } from "../api/diff_types";
import type { Unit } from "../api/types";
import { classes } from "../ui/format";
import { ShortName } from "../ui/ShortName";
import { bounds, difference, intervalTitle, isSure, measured, percent } from "./change";
import type { Column } from "./Grid";
import { Gist, IntervalBar, VerdictBadge } from "./parts";

const LETTER_WIDTH = 7;

export interface ChangeRow {
  /** Undefined if it is unknown. */
  change?: Change;
  unit: Unit;
  presence?: Presence | null;
}

function column<Row extends ChangeRow>(
  facts: Omit<Column<Row>, "cell" | "rank">,
  cell: (change: Change, row: ChangeRow) => ComponentChildren,
  rank?: (change: Change) => number,
): Column<Row> {
  return {
    ...facts,
    cell: ({ change, ...row }) => change && cell(change, row),
    rank: (row) => (row.change && rank ? rank(row.change) : -Infinity),
  };
}

const hasCost = (change: Change): boolean => change.before > 0 || change.after > 0;

const toned = (change: Change, text: string): JSX.Element => (
  <span class="gist" data-verdict={change.verdict}>
    {text}
  </span>
);

/** The orders are named as `diff-rows` takes them. */
export function changeColumns<Row extends ChangeRow>(
  confidence: number,
  [before, after] = ["Before", "After"],
): Column<Row>[] {
  return [
    column(
      { title: before, width: 96, order: "before" },
      (change, { unit }) => measured(change.before, { ...change, unit }),
      (change) => change.before,
    ),
    column(
      { title: after, width: 96, order: "after" },
      (change, { unit }) => measured(change.after, { ...change, unit }),
      (change) => change.after,
    ),
    column(
      { title: "Change", help: "Sort by its size, up or down", width: 96, order: "size" },
      (change, { unit }) => toned(change, difference(change, unit)),
      (change) => Math.abs(change.change),
    ),
    column(
      { title: "By", help: "In percent of what it was", width: 76, order: "percent" },
      (change) => toned(change, change.percent === null ? "–" : percent(change.percent)),
      (change) => change.percent ?? Infinity,
    ),
    column(
      {
        title: "Fell · Rose",
        help: "The relative change and its interval, on a scale of square roots. Sort by what rose most",
        width: 136,
        order: "change",
        isCentred: true,
      },
      (change) => <IntervalBar change={change} />,
      (change) => change.change,
    ),
    column(
      { title: intervalTitle(confidence), width: 152, spare: 3 },
      (change, { unit }) => hasCost(change) && <span class="muted">{bounds(change, unit)}</span>,
    ),
    column(
      { title: "Verdict", width: 84, isText: true },
      (change, { presence }) =>
        hasCost(change) && (
          <VerdictBadge change={change} presence={isSure(change.verdict) ? presence : null} />
        ),
    ),
  ];
}

export function gistColumn<Row>(
  title: string,
  spare: number,
  pick: (row: Row) => Change | undefined,
): Column<Row> {
  return { title, width: 76, spare, cell: (row) => <Gist change={pick(row)} /> };
}

export function Name(props: {
  target: Pick<Matched, "name"> & Partial<Matched>;
  width: number;
  search?: string;
}): JSX.Element {
  const { name, kernel, match } = props.target;
  return (
    <span class={classes("name cut", { kernel })} title={name}>
      <ShortName
        name={name}
        length={props.width / LETTER_WIDTH - 4}
        marked={match ? props.search : undefined}
      />
    </span>
  );
}
