// Why there is nothing to show. That no sample was taken does not mean that nothing ran.
import type { ComponentChildren, JSX } from "preact";
import type { Overview, Totals } from "../api/types";
import type { Address } from "../state/address";
import { pausesOf, spanOf } from "../state/query";
import { isMallocTrace } from "../state/recording";
import { Message } from "../ui/Message";

function reasonOf(address: Address, overview: Overview, isSampled: boolean): string {
  const { info } = overview;
  if (info.counted.length && !isSampled) return "This event has no samples here.";
  if (!info.recorded_ns) return "Sampling was never on.";
  if (isSampled && !info.events.sample)
    return "Only time on a CPU gives samples, and only while sampling is on.";
  const range = spanOf(address, "from", "to", info.elapsed_ns);
  const isPaused = pausesOf(overview).some(
    (pause) => range && pause.startNs <= range.startNs && range.endNs <= pause.endNs,
  );
  if (isPaused)
    return "Sampling was paused for all of this time range, so what ran then is not known.";
  return isSampled
    ? "No sample was taken within these filters."
    : "This metric has no events within these filters.";
}

function ofBlocks({ metrics }: Overview, totals: Totals): [title: string, detail: string] {
  const metric = metrics.find(({ name }) => name === totals.metric)?.title ?? totals.metric;
  const where = totals.whole ? "within these filters" : "in this heap";
  const doubt = totals.estimated ? " Small or rare blocks can escape sampling." : "";
  return [`${metric}: none`, `No such block was recorded ${where}.${doubt}`];
}

function ofEvents(address: Address, overview: Overview, totals: Totals): [string, string] {
  const isSampled = totals.noun === "sample";
  const what = isSampled ? "samples" : "events";
  return [
    totals.whole
      ? `No ${what} are left`
      : `This recording has no ${isSampled ? "" : "such "}${what}`,
    reasonOf(address, overview, isSampled),
  ];
}

export function NoSamples(props: {
  address: Address;
  overview: Overview;
  totals: Totals;
  children: ComponentChildren;
}): JSX.Element {
  const { address, overview, totals } = props;
  const [title, detail] = isMallocTrace()
    ? ofBlocks(overview, totals)
    : ofEvents(address, overview, totals);
  return (
    <Message icon="search" title={title} detail={detail}>
      {props.children}
    </Message>
  );
}
