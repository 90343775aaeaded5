// The runs of a repeated recording: how long each took, whether they agree, and a choice of one.
import type { JSX } from "preact";
import type { Report } from "../api/trace_types";
import type { Overview } from "../api/types";
import { type Answer, useAnswer } from "../api/use_answer";
import { type Address, go } from "../state/address";
import { pageOf } from "../state/pages";
import { ask, timeText } from "../state/query";
import { count, duration, sentence } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { Prose } from "../ui/Message";
import { Dropdown } from "../ui/Popover";
import { barStyle } from "../ui/Share";

const MOST_SHOWN = 200;

interface Run {
  run: number;
  start_ns: number;
  end_ns: number;
  elapsed_ns: number | null;
  outlier: boolean;
}

interface RunsReport extends Report<Run> {
  noise: { message: string };
}

// A range or a task that was chosen in one run is none of another's.
function choose(address: Address, run?: Run): void {
  const shown = ["timeline", "memory"].includes(pageOf(address)?.name ?? "") ? run : undefined;
  go({
    run: run?.run,
    process: undefined,
    thread: undefined,
    frame: undefined,
    from: undefined,
    to: undefined,
    start: shown?.start_ns,
    end: shown?.end_ns,
    "window-from": run && timeText(run.start_ns),
    "window-to": run && timeText(run.end_ns),
  });
}

function Items({ address }: { address: Address }): JSX.Element {
  const search = ask(address, { view: "runs", limit: MOST_SHOWN }, []);
  const { data, error } = useAnswer("report", search) as Answer<RunsReport>;
  const chosen = address.get("run");
  const longestNs = Math.max(0, ...(data?.rows ?? []).map((run) => run.elapsed_ns ?? 0));
  return (
    <>
      {data && (
        <p class="noise">
          <Prose text={data.noise.message} />
        </p>
      )}
      <MenuItem
        isChosen={chosen === undefined}
        onChoose={() => {
          choose(address);
        }}
      >
        All runs together
      </MenuItem>
      <hr />
      {data?.rows.map((run) => (
        <MenuItem
          key={run.run}
          isChosen={chosen === String(run.run)}
          hint={
            <>
              <span class="meter" style={barStyle(run.elapsed_ns ?? 0, longestNs)} />
              <span class="number">{duration(run.elapsed_ns ?? 0)}</span>
            </>
          }
          onChoose={() => {
            choose(address, run);
          }}
        >
          Run {run.run} {run.outlier && <span class="muted">outlier</span>}
        </MenuItem>
      ))}
      {!!data?.omitted && <p>{count(data.omitted)} later ones are not listed.</p>}
      {error && <p>{sentence(error.message)}</p>}
    </>
  );
}

export function RunMenu(props: { address: Address; overview: Overview }): JSX.Element | null {
  const { runs } = props.overview.info;
  const chosen = props.address.get("run");
  if (runs < 2) return null;
  return (
    <Dropdown
      label="Run"
      value={chosen === undefined ? `All ${count(runs, "run")}` : `Run ${chosen}`}
      class={chosen === undefined ? "" : "active"}
    >
      {(close) => (
        <Menu close={close}>
          <Items address={props.address} />
        </Menu>
      )}
    </Dropdown>
  );
}
