// What a comparison has beside stacks: frames and zones, counts of calls and counters.
import type { JSX } from "preact";
import type { DiffExtras, ZoneChange, ZoneFigure } from "../api/diff_types";
import { type Answer, useAnswer } from "../api/use_answer";
import { type Address, go } from "../state/address";
import { classes, count } from "../ui/format";
import { Segments } from "../ui/Menu";
import { Message } from "../ui/Message";
import { useViewport } from "../ui/viewport";
import { holdsText } from "../ui/names";
import { type Compared, askCompared } from "./address";
import { changeOf } from "./change";
import { type ChangeRow, Name, changeColumns, gistColumn } from "./columns";
import { type Column, Grid, sorted, sortingOf } from "./Grid";

const FIGURES: readonly (readonly [ZoneFigure, string])[] = [
  ["self", "Self"],
  ["total", "Total"],
  ["calls", "Calls"],
  ["mean", "Mean"],
  ["median", "Median"],
  ["p99", "p99"],
];

const FRAME_TITLES: Record<string, string> = {
  count: "Frames",
  mean: "Mean time",
  median: "Median",
};

const LISTS = {
  frames: { title: "Frames", what: "Figure", noun: "" },
  calls: { title: "Calls", what: "Function", noun: "function" },
  counters: { title: "Counters", what: "Event", noun: "event" },
};

interface Props extends Compared {
  confidence: number;
  answer: Answer<DiffExtras>;
}

function Tally(props: { shown: number; noun: string; omitted?: number }): JSX.Element {
  return (
    <output class="muted">
      {count(props.shown, props.noun)}
      {!!props.omitted && `; ${count(props.omitted)} that changed less are not listed`}
    </output>
  );
}

const searchOf = (address: Address): string => address.get("search")?.toLowerCase() ?? "";

/** A list in which each row has one figure. That of frames is short, and has a fixed order. */
function Figures({ list, ...props }: Props & { list: keyof typeof LISTS }): JSX.Element {
  const { answer, address } = props;
  const { title, what, noun } = LISTS[list];
  const viewport = useViewport();
  const isShort = list === "frames";
  const rows = (answer.data?.[list] ?? [])
    .filter(({ name }) => isShort || holdsText(name, searchOf(address)))
    .map((change) => ({
      change,
      unit: change.unit,
      name: (isShort && FRAME_TITLES[change.name]) || change.name,
    }));
  const columns: Column<(typeof rows)[number]>[] = [
    ...changeColumns(props.confidence),
    {
      title: what,
      isText: true,
      order: "name",
      rank: ({ name }) => name,
      cell: (row, width) => <Name target={row} width={width} />,
    },
  ];
  const sorting = isShort ? undefined : sortingOf(address, `sort-${list}`);
  return (
    <section class={classes("diff-pane", { short: isShort })}>
      <header>
        <h2>{title}</h2>
        <span class="gap" />
        {noun && <Tally shown={rows.length} noun={noun} omitted={answer.data?.omitted[list]} />}
      </header>
      <Grid
        label={title}
        rows={sorting ? sorted(rows, columns, sorting) : rows}
        {...{ viewport, answer, columns, sorting, isShort }}
      >
        <Message icon="info" title="Nothing to compare under this search and these filters" />
      </Grid>
    </section>
  );
}

type Row = ChangeRow & { zone: ZoneChange };

function zoneColumns(figure: ZoneFigure, confidence: number): Column<Row>[] {
  const name = ({ zone }: Row): JSX.Element =>
    !zone.calls_before || !zone.calls_after ? (
      <span class="cut">{zone.name}</span>
    ) : (
      <button
        type="button"
        class="link"
        title={`Compare the functions in ${zone.name}`}
        onClick={() => {
          go({ zone: zone.name, view: "changes" });
        }}
      >
        <span class="cut">{zone.name}</span>
      </button>
    );
  return [
    ...changeColumns<Row>(confidence),
    { title: "Zone", isText: true, order: "name", rank: ({ zone }) => zone.name, cell: name },
    ...FIGURES.filter(([other]) => other !== figure).map(([other, title], index) =>
      gistColumn<Row>(title, index + 4, ({ zone }) => changeOf(zone, other)),
    ),
  ];
}

function Zones({ answer, address, confidence }: Props): JSX.Element {
  const viewport = useViewport();
  const figure = FIGURES.find(([name]) => name === address.get("zone-figure"))?.[0] ?? "self";
  const sorting = sortingOf(address, "sort-zones", "size");
  const search = searchOf(address);
  const zones = (answer.data?.zones ?? []).filter((zone) =>
    zone.name.toLowerCase().includes(search),
  );
  const unit = figure === "calls" ? "count" : "ns";
  const rows = zones.map((zone): Row => ({
    zone,
    change: changeOf(zone, figure),
    presence: zone.presence,
    unit,
  }));
  const columns = zoneColumns(figure, confidence);
  return (
    <section class="diff-pane">
      <header>
        <h2>Zones</h2>
        <Segments
          label="Figure"
          choices={FIGURES}
          value={figure}
          onChange={(chosen) => {
            go({ "zone-figure": chosen });
          }}
        />
        <span class="gap" />
        {answer.data && (
          <Tally shown={rows.length} noun="zone" omitted={answer.data.omitted.zones} />
        )}
      </header>
      <Grid
        label="Zones"
        rows={sorted(rows, columns, sorting)}
        {...{ viewport, answer, columns, sorting }}
      >
        <Message icon="info" title={search ? "No zone matches" : "No zones to compare"} />
      </Grid>
    </section>
  );
}

export function ZoneTables(props: Compared & { confidence: number }): JSX.Element {
  const answer = useAnswer("diff-extras", askCompared(props));
  return (
    <>
      {answer.data?.frames && <Figures list="frames" answer={answer} {...props} />}
      <Zones answer={answer} {...props} />
      <p class="footnote">
        Times are measured, whatever the metric. Mean, median and p99 are of one call. A zone’s name
        narrows the comparison to it.
      </p>
    </>
  );
}

export function CountTables(props: Compared & { confidence: number }): JSX.Element {
  const answer = useAnswer("diff-extras", askCompared(props));
  const { calls, counters } = answer.data ?? {};
  return (
    <>
      {counters && <Figures list="counters" answer={answer} {...props} />}
      {(calls ?? !counters) && <Figures list="calls" answer={answer} {...props} />}
      <p class="footnote">Only what is known in every recording is listed. ~ marks an estimate.</p>
    </>
  );
}
