// All that is known of the selected allocation.
import type { JSX } from "preact";
import type { Allocation, BlockEvent } from "../api/heap_types";
import type { Site, Stack } from "../api/trace_types";
import type { Answer } from "../api/use_answer";
import { type Address, amend } from "../state/address";
import { useKeys } from "../state/keys";
import { andWhereabouts } from "../state/ranks";
import { Frames } from "../trace/Frames";
import { type Fact, Facts } from "../ui/Facts";
import { bytes, count, duration, moment } from "../ui/format";
import { Segments } from "../ui/Menu";
import { Failure } from "../ui/Message";
import { SiteName } from "./SiteList";

const FATES: Record<Allocation["fate"], string> = {
  freed: "until it was freed",
  resized: "until it was resized",
  trimmed: "until a part of it was unmapped",
  unseen: "at most: its free was not seen",
  exit: "never freed before its process ended",
  exec: "never freed before an exec",
  outlived: "still live when the recording ended",
};

const threadOf = (event: BlockEvent): string => `${event.thread} (${event.tid})`;

/** Makes the call site the frame that stands out. */
function blaming(stack: Stack, site?: Site): Stack {
  const index = stack.frames.findIndex(
    ({ id, at_line }) => id === site?.id && at_line === site.at_line,
  );
  return {
    ...stack,
    frames: stack.frames.map((frame, at) => ({ ...frame, blamed: at === index })),
  };
}

function Details({
  allocation,
  address,
}: {
  allocation: Allocation;
  address: Address;
}): JSX.Element {
  const { made, ended, number, site, fate } = allocation;
  const exact = count(allocation.bytes, "byte");
  const verb = fate === "resized" || fate === "trimmed" ? "Resized" : "Freed";
  const end = ended?.depth ? ended : undefined;
  const shown = end && address.get("stack") === "end" ? end : made;
  const facts: Fact[] = [
    ["Size", allocation.bytes < 1000 ? exact : `${bytes(allocation.bytes)} (${exact})`],
    ["Time", `${moment(made.time_ns, 1)} s`],
    ["Lifetime", `${ended ? `${duration(ended.time_ns - made.time_ns)}, ` : ""}${FATES[fate]}`],
    ["Thread", threadOf(made)],
    [`${verb} by`, end && end.tid !== made.tid && `thread ${threadOf(end)}`],
    ["Process", `${made.process} (${made.pid})${andWhereabouts(made)}`],
  ];
  return (
    <>
      <header>
        <h2>
          Allocation {number !== undefined && count(number + 1)}{" "}
          <span class="muted">{made.kind}</span>
        </h2>
        {site ? <SiteName site={site} /> : <p class="muted">The filters leave it out.</p>}
        <Facts facts={facts} />
        {end && (
          <Segments
            label="Stack"
            choices={[
              ["start", "Where allocated"],
              ["end", `Where ${verb.toLowerCase()}`],
            ]}
            value={shown === end ? "end" : "start"}
            onChange={(stack) => {
              amend({ stack });
            }}
          />
        )}
      </header>
      <h3>
        {shown === end ? verb : "Allocated"} at{" "}
        <span>
          {count(shown.depth, "frame")}
          {(allocation.depth ?? made.depth) !== made.depth && ", before data mining"}
        </span>
      </h3>
      <Frames
        stack={shown === made ? blaming(made, site) : shown}
        metric={shown === end ? "frees" : "alloc-bytes"}
      />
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
      {data && <Details allocation={data} address={props.address} />}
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
