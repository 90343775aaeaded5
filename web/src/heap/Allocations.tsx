// Each allocation in order, by the depth of its stack. Work that is done again and again repeats
// its shape.
import type { JSX } from "preact";
import { type Values, asApiError, get } from "../api/client";
import type { Allocation, Order } from "../api/heap_types";
import { useAnswer } from "../api/use_answer";
import { type Address, amend, currentAddress, go } from "../state/address";
import { askBlocks } from "../state/heap";
import { useKeys } from "../state/keys";
import { Lens, useLensKeys } from "../state/lens";
import { numberIn } from "../state/trace";
import { count, duration } from "../ui/format";
import { Failure, Loading, Message } from "../ui/Message";
import { clamp, sum } from "../ui/numbers";
import { keepFocus } from "../ui/Popover";
import { Sliders } from "../ui/Sliders";
import { showError } from "../ui/Toasts";
import { useViewport } from "../ui/viewport";
import { BlockInspector } from "./BlockInspector";
import { MOST_SITES, coloursOf } from "./colours";
import { baseOf } from "./draw_order";
import { NumberAxis, OrderPlot } from "./OrderPlot";
import { SiteRow } from "./SiteList";

const FEWEST_SHOWN = 16;
const AROUND_SELECTION = 120;
const LEVEL_PIXELS = 4;
const MOST_LEVELS = 256;
const MOST_COLUMNS = 4096;

/** Columns start at multiples of their step, so that panning does not change what they hold. */
function questionOf(lens: Lens, width: number, height: number): Values {
  const step = Math.ceil(lens.length / Math.min(width, MOST_COLUMNS));
  const first = lens.start - (lens.start % step);
  return {
    first,
    step,
    columns: Math.ceil((lens.start + lens.length - first) / step),
    levels: clamp(Math.floor(height / LEVEL_PIXELS), 1, MOST_LEVELS),
    sites: MOST_SITES,
  };
}

let queue = Promise.resolve();

/** Selects what a question finds. It is made when its turn comes, from the selection before. */
function select(lens: Lens, question: () => Promise<Values | undefined>): void {
  const step = async (): Promise<void> => {
    const values = await question();
    if (!values) return;
    const { block, number = 0 } = await get("allocation", askBlocks(currentAddress(), values));
    amend({ block, ...lens.latest().revealing(number) });
  };
  queue = queue.then(step).catch((error: unknown) => {
    showError(asApiError(error));
  });
}

async function neighbour(lens: Lens, by: number): Promise<Values | undefined> {
  const block = numberIn(currentAddress(), "block");
  const from =
    block === undefined
      ? undefined
      : await get("allocation", askBlocks(currentAddress(), { block }));
  const number = from?.number === undefined ? lens.latest().start : from.number + by;
  return number >= 0 && number < lens.whole ? { number } : undefined;
}

function Caption({ data, lens }: { data: Order; lens: Lens }): JSX.Element {
  const noun = data.estimated ? "sampled allocation" : "allocation";
  return (
    <div class="page-controls">
      <output class="cut">
        <b>
          {lens.length < lens.whole && `${count(lens.length)} of `}
          {count(lens.whole, noun)}
        </b>{" "}
        in order, by the depth of their stacks
      </output>
      <span class="gap" />
      <span class="muted">
        {data.estimated && "Sampling hides most patterns. "}
        From {duration(data.columns[0]?.[0] ?? 0)} ·{" "}
        {data.step > 1 ? `${count(data.step)} to a column` : "one to a bar"}
      </span>
    </div>
  );
}

function Legend({ data }: { data: Order }): JSX.Element {
  const colours = coloursOf(data.sites);
  return (
    <ul class="order-legend" aria-label="Call sites of the chart">
      {data.counts.map(
        (own, layer) =>
          own > 0 && (
            <SiteRow
              key={layer}
              site={data.sites[layer]}
              weighing={{ metric: "allocs" }}
              part={own}
              whole={sum(data.counts)}
              colour={colours[layer]}
            >
              {count(own)}
            </SiteRow>
          ),
      )}
    </ul>
  );
}

function Chart(props: { address: Address; all: number; selected?: Allocation }): JSX.Element {
  const { address, all, selected } = props;
  const { ref, width, height } = useViewport();
  const lens = new Lens(address, all, Math.min(all, FEWEST_SHOWN));
  const { data, error, status } = useAnswer(
    "order",
    width ? askBlocks(address, questionOf(lens, width, height)) : null,
  );
  useLensKeys(lens, selected?.number);
  useKeys({
    nextEvent(event) {
      select(lens, () => neighbour(lens, event.key === "N" ? -1 : 1));
    },
    fitEvent() {
      if (selected?.number !== undefined)
        go(lens.showing(selected.number - AROUND_SELECTION / 2, AROUND_SELECTION));
    },
  });
  return (
    <div class="views order" {...status}>
      {data ? <Caption data={data} lens={lens} /> : <div class="page-controls" />}
      <NumberAxis lens={lens} width={width} />
      <div class="order-plot" ref={ref}>
        {error && <Failure error={error} />}
        {data && (
          <OrderPlot
            scene={{ data, base: baseOf(data), lens, width, height }}
            selected={selected}
            onPick={(choice) => {
              select(lens, () => Promise.resolve(choice));
            }}
          />
        )}
      </div>
      <Sliders lens={lens}>
        <button
          type="button"
          class="link"
          title="(0)"
          disabled={lens.length === all}
          onMouseDown={keepFocus}
          onClick={() => {
            go({ start: undefined, end: undefined });
          }}
        >
          Show all
        </button>
      </Sliders>
      {data ? <Legend data={data} /> : <ul class="order-legend" />}
    </div>
  );
}

export function Allocations({ address }: { address: Address }): JSX.Element {
  const { data, error } = useAnswer("order", askBlocks(address, { columns: 0 }));
  const block = numberIn(address, "block");
  const selection = useAnswer(
    "allocation",
    block === undefined ? null : askBlocks(address, { block }),
  );
  if (error) return <Failure error={error} />;
  if (!data) return <Loading what="Counting allocations" />;
  if (!data.count) return <Message icon="search" title="No allocation is within these filters" />;
  return (
    <>
      <Chart address={address} all={data.count} selected={selection.data} />
      <BlockInspector address={address} answer={selection} />
    </>
  );
}
