// The counter spreadsheet: charts over a table, beside the list of its columns.
import type { JSX } from "preact";
import { asApiError, get } from "../api/client";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { isLive } from "../snapshot/manifest";
import { type Address, go } from "../state/address";
import { Lens, useLensKeys } from "../state/lens";
import { counterFilters } from "../state/pages";
import { Ruler, TakeRange } from "../timeline/Axis";
import { SHORTEST_NS } from "../timeline/window";
import { Failure } from "../ui/Message";
import { Notices } from "../ui/Notices";
import { keepFocus } from "../ui/Popover";
import { saveFile } from "../ui/save";
import { Sliders } from "../ui/Sliders";
import { showError } from "../ui/Toasts";
import { rowsIn, useViewport } from "../ui/viewport";
import { askSheet, withAll } from "./address";
import { Charts } from "./Charts";
import { ColumnList } from "./ColumnList";
import { FormulaBar } from "./FormulaBar";
import { ROW_HEIGHT, SheetTable } from "./SheetTable";

const LABEL_WIDTH = 176;
const CHART_HEIGHT = 52;
const ROW_STEP = 32; // rows are asked for in such steps, so that a small scroll asks nothing

interface Layout {
  by: string;
  title: string;
  lane?: string;
}

const OVER_TIME: Layout = { by: "interval", title: "Intervals" };
const PER_CPU: Layout[] = [
  OVER_TIME,
  { by: "cpu", title: "CPUs", lane: "CPU" },
  { by: "interval,cpu", title: "Intervals × CPUs", lane: "CPU" },
];
const PER_THREAD: Layout[] = [
  OVER_TIME,
  { by: "thread", title: "Threads", lane: "Thread" },
  { by: "process", title: "Processes", lane: "Process" },
  { by: "interval,thread", title: "Intervals × threads", lane: "Thread" },
];

async function saveCsv(search: string, file: string): Promise<void> {
  try {
    const { text } = await get("counter-csv", search);
    saveFile(new Blob([text], { type: "text/csv" }), file, "csv");
  } catch (error) {
    showError(asApiError(error));
  }
}

function Layouts({ layouts, chosen }: { layouts: Layout[]; chosen: Layout }): JSX.Element {
  return (
    <div class="segments" role="group" aria-label="Rows">
      {layouts.map((layout) => (
        <button
          key={layout.by}
          type="button"
          aria-pressed={layout === chosen}
          onMouseDown={keepFocus}
          onClick={() => {
            go({ rows: layout === OVER_TIME ? undefined : layout.by });
          }}
        >
          {layout.title}
        </button>
      ))}
    </div>
  );
}

function DropFormulas({ address }: { address: Address }): JSX.Element | null {
  if (!address.all("formula").length) return null;
  return (
    <button
      type="button"
      onClick={() => {
        go(withAll(address, "formula", []));
      }}
    >
      Remove the added formulas
    </button>
  );
}

export function CountersPage(props: { address: Address; overview: Overview }): JSX.Element {
  const { address, overview } = props;
  const layouts = overview.info.reads_per_cpu ? PER_CPU : PER_THREAD;
  const layout = layouts.find((own) => own.by === address.get("rows")) ?? OVER_TIME;
  const viewport = useViewport();
  const [top, bottom] = rowsIn(viewport, ROW_HEIGHT, 2);
  const first = top - (top % ROW_STEP);
  const count = Math.ceil((bottom - first) / ROW_STEP) * ROW_STEP;
  const { data, error, status } = useAnswer(
    "counters",
    askSheet(address, { by: layout.by, first, count }),
  );
  const lens = new Lens(address, Math.max(overview.end_ns, SHORTEST_NS), SHORTEST_NS);
  useLensKeys(lens);
  const frame = {
    lens,
    shown: { startNs: lens.start, endNs: lens.start + lens.length },
    width: Math.max(1, viewport.width - LABEL_WIDTH),
  };
  return (
    <>
      <div class="views counters" style={{ "--label": `${LABEL_WIDTH}px` }} {...status}>
        <Notices notices={data?.notices ?? []} />
        <Ruler {...frame} />
        {viewport.width > 0 && (
          <Charts address={address} filters={counterFilters()} height={CHART_HEIGHT} {...frame} />
        )}
        <Sliders lens={lens}>{isLive && <TakeRange shown={frame.shown} />}</Sliders>
        <div class="counter-tools">
          <Layouts layouts={layouts} chosen={layout} />
          {isLive && (
            <>
              <FormulaBar address={address} />
              <button
                type="button"
                onClick={() =>
                  void saveCsv(askSheet(address, { by: layout.by }), overview.info.file)
                }
              >
                Save CSV
              </button>
            </>
          )}
        </div>
        <div class="table sheet" ref={viewport.ref} tabIndex={0} aria-label="Counter spreadsheet">
          {error && (
            <Failure error={error}>
              <DropFormulas address={address} />
            </Failure>
          )}
          {data && (
            <SheetTable sheet={data} hasTimes={layout.by.includes("interval")} lane={layout.lane} />
          )}
        </div>
      </div>
      {data && address.get("sidebar") !== "0" && <ColumnList address={address} sheet={data} />}
    </>
  );
}
