// What stands under the chart of heap size: who holds the memory, and what its blocks are like.
import type { JSX } from "preact";
import type { Overview } from "../api/types";
import { type Address, go } from "../state/address";
import { heapOf } from "../state/heap";
import { Segments } from "../ui/Menu";
import { Histogram } from "./Histogram";
import { SitesCard } from "./SitesCard";

const WITHOUT_RANGE = {
  metric: "peak-bytes",
  title: "Live at the peak",
  note: "Choose a range above for what it left behind",
};
const WITH_RANGE = {
  metric: "live-bytes",
  title: "Allocated in the range",
  note: "and still live at its end",
};

export function MemoryPage(props: { address: Address; overview: Overview }): JSX.Element {
  const { address } = props;
  const hasRange = address.only(["from", "to"]).length > 0;
  const sites = hasRange ? WITH_RANGE : WITHOUT_RANGE;
  const by = address.choice("by", ["count", "bytes"]);
  const shared = { address, by, estimated: !!heapOf(address, props.overview)?.sample_bytes };
  return (
    <div class="summary memory">
      <SitesCard key={sites.metric} address={address} {...sites} />
      <div class="histograms">
        <Segments
          label="Histograms"
          choices={[
            ["count", "Blocks"],
            ["bytes", "Bytes"],
          ]}
          value={by}
          onChange={(value) => {
            go({ by: value });
          }}
        />
        <Histogram
          {...shared}
          view="sizes"
          title="Sizes"
          note={`of all allocations${hasRange ? " in the range" : ""}`}
        />
        <Histogram
          {...shared}
          view="lifetimes"
          title="Lifetimes"
          note="of the same. Tracing stretches them, and a resize ends one"
        />
      </div>
    </div>
  );
}
