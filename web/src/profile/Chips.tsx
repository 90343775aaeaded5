// The filters and data mining in force, each of which can be removed, and what they leave.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Pair } from "../api/client";
import type { Overview, Totals } from "../api/types";
import { isLive } from "../snapshot/manifest";
import { Address } from "../state/address";
import { FrameContext } from "../state/frame";
import { useKeys } from "../state/keys";
import { OPERATORS, SUBJECT, removeFromQuery, spanOf } from "../state/query";
import { count, duration, share, tally, weight } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { ShortName } from "../ui/ShortName";
import { useTaskTitle } from "./TaskMenu";

interface Chip {
  label: string;
  value: string;
  pairs: Pair[];
}

const LABELS = new Map<string, string>([
  ...(isLive ? [] : [["heap", "Heap"] as const]),
  ["host", "Host"],
  ["rank", "Rank"],
  ["process", "Process"],
  ["thread", "Thread"],
  ["cpu", "CPU"],
  ["kind", "Kind"],
  ["zone", "Zone"],
  ["no-zone", "Outside all zones"],
  ["run", "Run"],
  ["frame", "Frame"],
  ...Object.values(OPERATORS).map((operator): [string, string] => [
    operator.parameter,
    operator.chip,
  ]),
]);

function chipsOf(address: Address, wholeNs: number): Chip[] {
  const times = address.only(["from", "to"]);
  const span = spanOf(address, "from", "to", wholeNs);
  return address.pairs.flatMap((pair): Chip[] => {
    const label = LABELS.get(pair[0]);
    if (label) return [{ label, value: pair[1], pairs: [pair] }];
    if (pair !== times[0]) return [];
    const value = span && `${duration(span.endNs - span.startNs)} from ${duration(span.startNs)}`;
    return [{ label: "Time", value: value ?? pair[1], pairs: times }];
  });
}

function TaskTitle(props: {
  filter: "process" | "thread";
  value: string;
  address: Address;
}): JSX.Element {
  const address = new Address([...props.address.only(SUBJECT), [props.filter, props.value]]);
  return <>{useTaskTitle({ filter: props.filter, address })}</>;
}

function Value(props: { chip: Chip; address: Address; isByName?: boolean }): JSX.Element {
  const { chip, address } = props;
  const filter = chip.pairs[0]?.[0];
  const frame = useContext(FrameContext);
  if (filter === "frame" && frame)
    return <>{`${count(frame.number)} (${duration(frame.duration_ns)})`}</>;
  return isLive && !props.isByName && (filter === "process" || filter === "thread") ? (
    <TaskTitle filter={filter} value={chip.value} address={address} />
  ) : (
    <ShortName name={chip.value} />
  );
}

function describeRest(totals: Totals): string {
  const { total, whole, noun } = totals;
  if (total === whole) return `Every ${noun ?? "event"} is kept`;
  const isCounted = noun !== null && totals.unit !== "bytes";
  const rest = isCounted ? tally(totals.samples, totals, noun) : weight(total, totals);
  const of = isCounted
    ? "the recording"
    : totals.unit === "bytes"
      ? weight(whole, totals)
      : `the recording’s ${totals.metric}`;
  // What is live at one moment is no part of what is live at another.
  return ["peak-bytes", "live-bytes"].includes(totals.metric)
    ? `Shares are of these ${rest}`
    : `Shares are of these ${rest}, ${share(total, whole)} of ${of}`;
}

export function Chips(props: {
  address: Address;
  overview: Overview;
  totals?: Totals;
  /** The parameters that bear on the page, if not all do. */
  only?: readonly string[];
  /** They hold for other recordings too, so no task is looked up in this one. */
  isByName?: boolean;
}): JSX.Element | null {
  const { address, totals, only } = props;
  const chips = chipsOf(
    only ? new Address(address.only(only)) : address,
    props.overview.info.elapsed_ns,
  );
  const remove = (removed: Chip[]) => (): void => {
    removeFromQuery(removed.flatMap((chip) => chip.pairs));
  };
  useKeys({ unmine: isLive ? remove(chips.slice(-1)) : undefined });
  if (!chips.length) return null;
  return (
    <div class="chips">
      {!isLive && <span class="muted">Exported with</span>}
      <ul aria-label="Filters and data mining">
        {chips.map((chip, index) => (
          <li key={index} class={isLive ? undefined : "fixed"} title={chip.value}>
            {chip.label}
            {chip.value && (
              <b class="cut">
                <Value chip={chip} address={props.address} isByName={props.isByName} />
              </b>
            )}
            {isLive && (
              <IconButton
                icon="close"
                label={`Remove: ${chip.label} ${chip.value}`}
                onClick={remove([chip])}
              />
            )}
          </li>
        ))}
      </ul>
      {isLive && chips.length > 1 && (
        <button type="button" class="link" onClick={remove(chips)}>
          Clear all
        </button>
      )}
      <span class="gap" />
      {totals && !only && <output class="muted">{describeRest(totals)}</output>}
    </div>
  );
}
