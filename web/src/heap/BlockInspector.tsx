// All that is known of the selected allocation.
import type { JSX } from "preact";
import type { Allocation, BlockEvent } from "../api/heap_types";
import type { Answer } from "../api/use_answer";
import { type Address, amend } from "../state/address";
import { useKeys } from "../state/keys";
import { Frames } from "../trace/Frames";
import { type Fact, Facts } from "../ui/Facts";
import { bytes, count, duration, moment, place } from "../ui/format";
import { Failure } from "../ui/Message";

const FATES: Record<Allocation["fate"], string> = {
  freed: "until it was freed",
  resized: "until it was resized",
  unseen: "at most: its free was not seen",
  exit: "never freed before its process ended",
  exec: "never freed before an exec",
  outlived: "still live when the recording ended",
};

const threadOf = (event: BlockEvent): string => `${event.thread} (${event.tid})`;

function Details({ allocation }: { allocation: Allocation }): JSX.Element {
  const { made, ended, number, fate } = allocation;
  const exact = count(allocation.bytes, "byte");
  const verb = fate === "resized" ? "Resized" : "Freed";
  const [freer] = ended?.frames ?? [];
  const facts: Fact[] = [
    ["Size", allocation.bytes < 1000 ? exact : `${bytes(allocation.bytes)} (${exact})`],
    ["Time", `${moment(made.time_ns, 1)} s`],
    ["Lifetime", `${ended ? `${duration(ended.time_ns - made.time_ns)}, ` : ""}${FATES[fate]}`],
    [`${verb} in`, freer && `${freer.name} ${place(freer.at_file, freer.at_line)}`],
    ["Thread", threadOf(made)],
    [`${verb} by`, freer && ended?.tid !== made.tid && ended && `thread ${threadOf(ended)}`],
    ["Process", `${made.process} (${made.pid})`],
  ];
  return (
    <>
      <header>
        <h2>
          Allocation {number !== undefined && count(number + 1)}{" "}
          <span class="muted">{made.kind}</span>
        </h2>
        {number === undefined && <p class="muted">The filters leave it out.</p>}
        <Facts facts={facts} />
      </header>
      <h3>
        Allocated at{" "}
        <span>
          {count(made.depth, "frame")}
          {(allocation.depth ?? made.depth) !== made.depth && ", before data mining"}
        </span>
      </h3>
      <Frames stack={made} metric="alloc-bytes" />
      {ended && freer && (
        <>
          <h3>
            {verb} at <span>{count(ended.depth, "frame")}</span>
          </h3>
          <Frames stack={ended} metric="frees" />
        </>
      )}
    </>
  );
}

export function BlockInspector(props: {
  address: Address;
  answer: Answer<Allocation>;
}): JSX.Element | null {
  const { data, error, status } = props.answer;
  useKeys({
    leave() {
      amend({ block: undefined });
    },
  });
  if (props.address.get("sidebar") === "0") return null;
  return (
    <aside class="sidebar inspector" aria-label="Inspector" {...status}>
      {error && <Failure error={error} />}
      {data && <Details allocation={data} />}
      {props.address.get("block") === undefined && (
        <div class="advice">
          <p>A shape that repeats is work that is done again. It may be needless.</p>
          <p>Drag to zoom, or turn the wheel. Drag with Shift to pan.</p>
          <p>Click an allocation for its size, its lifetime and its stacks.</p>
          <p>Threads interleave, so choose one to see its own patterns.</p>
        </div>
      )}
    </aside>
  );
}
