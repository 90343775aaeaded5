// The functions of a comparison. The server sorts them, and sends those around the ones in view.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Change, DiffRows, FunctionFigure, Matched } from "../api/diff_types";
import { useAnswer } from "../api/use_answer";
import { amend, go } from "../state/address";
import { selecting, selectionOf } from "../state/selection";
import { ROW_HEIGHT } from "../table/columns";
import { count, place } from "../ui/format";
import { Segments } from "../ui/Menu";
import { Message } from "../ui/Message";
import { rowsIn, useViewport } from "../ui/viewport";
import { type Compared, askCompared, openFunction } from "./address";
import { changeOf } from "./change";
import { type ChangeRow, Name, changeColumns, gistColumn } from "./columns";
import { type Column, Grid, sortingOf } from "./Grid";
import { showMenuAt } from "./Selection";

const BLOCK = 50;
const FIGURES = [
  ["self", "Self"],
  ["total", "Total"],
] as const;

interface Row extends ChangeRow {
  target: Matched;
  other?: Change;
  tradedWith: string | null;
}

function rowsOf(answer: DiffRows, figure: FunctionFigure): Row[] {
  return answer.functions.flatMap((target, index) => {
    const row = answer.rows[index];
    if (!row) return [];
    const other = changeOf(row, figure === "self" ? "total" : "self");
    const { presence, traded_with: tradedWith } = row;
    const { unit } = answer;
    return { target, change: changeOf(row, figure), other, presence, tradedWith, unit };
  });
}

function columnsOf(figure: FunctionFigure, confidence: number, search?: string): Column<Row>[] {
  return [
    ...changeColumns<Row>(confidence),
    {
      title: "Function",
      isText: true,
      order: "name",
      cell: ({ target, tradedWith }, width) => (
        <>
          <Name target={target} width={width} search={search} />
          {tradedWith && (
            <span class="muted aside" title={`The own cost of ${tradedWith} moved the other way`}>
              inlining?
            </span>
          )}
        </>
      ),
    },
    gistColumn(figure === "self" ? "Total" : "Self", 2, (row) => row.other),
    {
      title: "Library",
      width: 112,
      isText: true,
      order: "module",
      spare: 4,
      cell: ({ target }) => <span class="muted cut">{target.module}</span>,
    },
    {
      title: "Defined at",
      width: 156,
      isText: true,
      spare: 5,
      cell: ({ target }) => (
        <span class="muted cut" title={target.file ?? ""}>
          {place(target.file, target.line)}
        </span>
      ),
    },
  ];
}

export function FunctionTable(
  props: Compared & { confidence: number; hasKeys: boolean },
): JSX.Element {
  const { address } = props;
  const viewport = useViewport();
  const figure = address.choice<FunctionFigure>("figure", ["self", "total"]);
  const sorting = sortingOf(address, "sort", "size");
  const search = address.get("search");
  const wantsSure = address.get("sure") === "1";
  const selected = selectionOf(address)?.id;
  const question = {
    figure,
    sort: sorting.order,
    reversed: Number(sorting.isReversed),
    sure: Number(wantsSure),
    search,
  };
  const first = Math.max(0, Math.floor(rowsIn(viewport, ROW_HEIGHT)[0] / BLOCK) - 1) * BLOCK;
  const window = { first, count: (Math.ceil(innerHeight / ROW_HEIGHT / BLOCK) + 3) * BLOCK };
  const answer = useAnswer(
    "diff-rows",
    askCompared(props, { ...question, ...window, function: selected }),
  );
  const { data } = answer;
  const rows = useMemo(() => (data ? rowsOf(data, figure) : []), [data]);
  const offset = rows.findIndex((row) => row.target.id === selected);

  useLayoutEffect(() => {
    if (selected === undefined) viewport.ref.current?.scrollTo({ top: 0 });
  }, [askCompared(props, question)]);
  return (
    <section class="diff-pane">
      <header>
        <Segments
          label="Cost"
          choices={FIGURES}
          value={figure}
          onChange={(chosen) => {
            go({ figure: chosen });
          }}
        />
        <span class="muted cut">
          {figure === "self" ? "In each function’s own code" : "With all that each function calls"}
        </span>
        <span class="gap" />
        <label class="check">
          <input
            type="checkbox"
            checked={wantsSure}
            onChange={() => {
              go({ sure: wantsSure ? undefined : 1 });
            }}
          />
          Hide noise
        </label>
        <output class="muted">{data && count(data.count, "function")}</output>
      </header>
      <Grid
        label="Functions"
        viewport={viewport}
        answer={answer}
        columns={columnsOf(figure, props.confidence, search)}
        sorting={sorting}
        rows={rows}
        window={data}
        selectedIndex={data && offset >= 0 ? data.first + offset : data?.index}
        hasKeys={props.hasKeys}
        onSelect={({ target }) => {
          amend(selecting("heavy", String(target.id)));
        }}
        onOpen={({ target }) => {
          openFunction(props, target.id);
        }}
        onMenu={(_, event) => {
          event.preventDefault();
          showMenuAt(event);
        }}
      >
        <Message
          icon={search ? "search" : "info"}
          title={`No function ${search ? "matches" : wantsSure ? "changed beyond noise" : "has any cost"}`}
        />
      </Grid>
    </section>
  );
}
