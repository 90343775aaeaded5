// The flame graph of two recordings, coloured by how each path changed.
import type { JSX } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Change, DiffBox, DiffFlame as Flame, NamedChange } from "../api/diff_types";
import { useAnswer } from "../api/use_answer";
import type { Look } from "../flame/draw";
import { FlameCanvas, askedWidth } from "../flame/FlameCanvas";
import { type Box, findBox, layOut, pathOf } from "../flame/layout";
import { amend, go } from "../state/address";
import { useKeys } from "../state/keys";
import { selecting, selectionOf } from "../state/selection";
import { Segments } from "../ui/Menu";
import { DarkContext, themeValue } from "../ui/theme";
import { useViewport } from "../ui/viewport";
import { type Compared, askCompared, openFunction } from "./address";
import {
  FACTORS,
  MEANINGS,
  STRONGEST,
  type Measure,
  bounds,
  capitalised,
  difference,
  gist,
  intervalTitle,
  isDoubtful,
  isSure,
  percent,
  shadeOf,
  values,
} from "./change";
import { showMenuAt } from "./Selection";

const WIDTHS = [
  ["before", "Before"],
  ["after", "After"],
  ["larger", "Larger of both"],
] as const;

const ONE_SIDED = "Only one recording has it, but with so few samples that may be chance";
const DOUBT = "Not sure: among so many boxes, or with so few samples, it may be chance";

const STRENGTHS = Array.from({ length: STRONGEST }, (_, index) => index + 1);
const SHADES = [
  ...STRENGTHS.toReversed().map((strength) => `fell-${strength}`),
  "fell-0",
  "unchanged",
  "rose-0",
  ...STRENGTHS.map((strength) => `rose-${strength}`),
];

function changeOfBox(box: DiffBox, estimated: boolean): Change {
  const [, , , verdict, before, after, low, high, ratioLow, ratioHigh] = box;
  const percentOf = (ratio: number | null): number | null =>
    ratio === null ? null : 100 * (ratio - 1);
  return {
    before,
    after,
    change: after - before,
    change_low: low,
    change_high: high,
    percent: percentOf(before ? after / before : null),
    percent_low: percentOf(ratioLow),
    percent_high: percentOf(ratioHigh),
    verdict,
    estimated,
  };
}

function Figures(props: { box: DiffBox; measure: Measure; confidence: number }): JSX.Element {
  const { box, measure } = props;
  const { unit, estimated } = measure;
  const change = changeOfBox(box, estimated);
  return (
    <dl class="change-facts">
      <dt>Total</dt>
      <dd>{values(change.before, change.after, measure)}</dd>
      <dt>Change</dt>
      <dd class="gist" data-verdict={change.verdict}>
        {difference(change, unit)}
        {change.percent !== null && `, ${percent(change.percent)}`}
      </dd>
      <dt>{intervalTitle(props.confidence)}</dt>
      <dd>{bounds(change, unit)}</dd>
      <dt>Self</dt>
      <dd>{values(box[10], box[11], measure)}</dd>
      <dd class="meaning muted">
        {change.verdict === "noise" && isDoubtful(change) ? ONE_SIDED : MEANINGS[change.verdict]}
      </dd>
    </dl>
  );
}

function Legend(): JSX.Element {
  const falls = FACTORS.map((factor) => `${percent(100 / factor - 100, 0)} or more`).toReversed();
  const rises = FACTORS.map((factor) => `${percent(100 * factor - 100, 0)} or more`);
  const labels = ["gone", ...falls, "fell", "fell?", "noise", "rose?", "rose", ...rises, "new"];
  return (
    <ul class="change-legend" aria-label="Colours">
      {SHADES.map((shade, index) => (
        <li
          key={shade}
          title={shade.endsWith("-0") ? DOUBT : labels[index]}
          style={{ background: `var(--${shade})` }}
        >
          {labels[index]?.replace(" or more", "")}
        </li>
      ))}
    </ul>
  );
}

type Whole = NamedChange<string> & { title: string };

interface Emphasis {
  isSearching: boolean;
  selected?: Box;
  /** A function that is picked out wherever it is. */
  marked?: number;
}

function lookOf(boxes: DiffBox[], total: Whole | undefined, emphasis: Emphasis): Look {
  const { isSearching, selected, marked } = emphasis;
  const colours = new Map([...SHADES, "faded"].map((shade) => [shade, themeValue(shade)]));
  const isFaded = (box: Box): boolean => isSearching && !box.target?.match;
  const changeIn = (box: Box): Change | undefined => {
    const own = boxes[box.index];
    return own ? changeOfBox(own, !!total?.estimated) : total;
  };
  return {
    colourOf: (box) => colours.get(isFaded(box) ? "faded" : shadeOf(changeIn(box))) ?? "",
    topLabel: total
      ? `${capitalised(total.title)}: ${values(total.before, total.after, total)}`
      : "",
    isFaded,
    isOutlined: (box) => box === selected || (!!box.target && box.target.id === marked),
    noteOf(box) {
      const change = changeIn(box);
      if (change && isDoubtful(change))
        return `${gist({ ...change, verdict: change.change > 0 ? "rose" : "fell" })}?`;
      return change && isSure(change.verdict) ? gist(change) : "";
    },
  };
}

function levelsOf(flame: Flame): Box[][] {
  return layOut({
    ...flame,
    boxes: flame.boxes.map(([depth, id, width]) => [depth, id, 0, width]),
  });
}

function widestOf(levels: Box[][], id?: number): Box | undefined {
  const boxes = id === undefined ? [] : levels.flat().filter((box) => box.target?.id === id);
  return boxes.toSorted((a, b) => b.total - a.total)[0];
}

export function DiffFlame(
  props: Compared & {
    confidence: number;
    total?: NamedChange<string>;
    totalTitle: string;
    hasKeys: boolean;
  },
): JSX.Element {
  const { address, total } = props;
  const viewport = useViewport();
  const isDark = useContext(DarkContext);
  const widths = address.choice("widths", ["larger", "before", "after"]);
  const [zoom, search] = [address.get("zoom-flame"), address.get("search")];
  const question = { widths, path: zoom, search, width: askedWidth(viewport) };
  const answer = useAnswer("diff-flame", viewport.width ? askCompared(props, question) : null);
  const { data } = answer;
  const levels = useMemo(() => (data ? levelsOf(data) : []), [data]);
  const selection = selectionOf(address);
  const path = selection?.kind === "tree" ? selection.path : undefined;
  const marked = path ? undefined : selection?.id;
  const selected = useMemo(() => (path ? findBox(levels, path) : undefined), [levels, path]);
  const widest = useMemo(() => widestOf(levels, marked), [levels, marked]);
  const look = useMemo(
    () =>
      lookOf(data?.boxes ?? [], total && { ...total, title: props.totalTitle }, {
        isSearching: !!search,
        selected,
        marked,
      }),
    [data, total, isDark, search, selected, marked],
  );
  useKeys({
    widths() {
      const next = WIDTHS.findIndex(([name]) => name === widths) + 1;
      go({ widths: WIDTHS[next % WIDTHS.length]?.[0] });
    },
  });
  const remarks = [
    data && marked !== undefined && !widest && "The selected function has no box here.",
    data?.cut && "The deepest calls are left out: zoom in.",
  ];
  return (
    <section class="diff-pane graph">
      <header>
        <span class="muted">Widths</span>
        <Segments
          label="Widths"
          choices={WIDTHS}
          value={widths}
          onChange={(chosen) => {
            go({ widths: chosen });
          }}
        />
        <output class="muted cut">{remarks.filter(Boolean).join(" ")}</output>
        <span class="gap" />
        <Legend />
      </header>
      <FlameCanvas
        label="Differential flame graph"
        viewport={viewport}
        answer={answer}
        levels={levels}
        look={look}
        selected={selected ?? widest}
        isZoomed={!!zoom}
        yieldsKeys={!props.hasKeys}
        onSelect={(box) => {
          amend(selecting("tree", pathOf(box)));
        }}
        onZoom={(box) => {
          const target = box && pathOf(box);
          go({ "zoom-flame": target || undefined, ...(box && selecting("tree", pathOf(box))) });
        }}
        onOpen={({ id }) => {
          openFunction(props, id);
        }}
        onMenu={(_, at) => {
          showMenuAt(at);
        }}
        describe={(box) => {
          const own = data?.boxes[box.index];
          const measure = data && { unit: data.unit, estimated: !!total?.estimated };
          return (
            own && measure && <Figures box={own} measure={measure} confidence={props.confidence} />
          );
        }}
      />
    </section>
  );
}
