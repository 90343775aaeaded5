// Heap size over time: as a strip above every view, and on the Memory page tall and split by site.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Memory } from "../api/heap_types";
import type { Overview } from "../api/types";
import { type Answer, useAnswer } from "../api/use_answer";
import { RangeStrip, type Track } from "../activity/RangeStrip";
import type { Address, Changes } from "../state/address";
import { askBlocks, heapNameOf } from "../state/heap";
import { FILTERS, MINING } from "../state/query";
import { duration, size } from "../ui/format";
import { sum } from "../ui/numbers";
import { MOST_SITES, coloursOf } from "./colours";
import { type Hover, MemoryPlot } from "./MemoryPlot";
import { SiteRow } from "./SiteList";

const STRIP_HEIGHT = 44;
const MOST_BINS = 8192;
const NARROWING = FILTERS.filter((name) => name !== "from" && name !== "to");

interface Props {
  address: Address;
  track: Track;
}

function useMemory({ address, track }: Props, sites: number): Answer<Memory> {
  const question = {
    start: Math.floor(track.shown.startNs),
    end: Math.ceil(track.shown.endNs),
    bins: Math.min(MOST_BINS, track.width),
    sites,
  };
  // Of data mining, only a focus changes a total.
  const mining = sites || address.get("focus") ? MINING : [];
  return useAnswer("memory", askBlocks(address, question, [...NARROWING, ...mining]));
}

function titleOf(address: Address): string {
  const heap = heapNameOf(address);
  const title = heap === "malloc" ? "Heap size" : `Size of ${heap}`;
  return address.only([...NARROWING, "focus"]).length ? `${title}, filtered` : title;
}

function Total(props: Props): JSX.Element {
  const { data, status } = useMemory(props, 0);
  const [hover, setHover] = useState<Hover | undefined>(undefined);
  return (
    <div class="heap-lane" {...status}>
      <p class="heap-label">
        <b class="cut">{titleOf(props.address)}</b>
        {data && <span class="muted">0 to {size(sum(data.bytes[data.top]), data)}</span>}
      </p>
      {data && (
        <MemoryPlot
          plot={{ ...props.track, data, height: STRIP_HEIGHT, headroom: 2 }}
          colours={["busy"]}
          hover={hover}
          onHover={setHover}
        />
      )}
    </div>
  );
}

function Layers(props: Props): JSX.Element {
  const { address, track } = props;
  const { data, status } = useMemory(props, MOST_SITES);
  const [hover, setHover] = useState<Hover | undefined>(undefined);
  if (!data) return <div {...status} />;
  const colours = coloursOf(data.sites);
  // Only then is the highest point the moment of the metric `peak-bytes`.
  const isPeak = !address.only(["window-from", "window-to", "focus"]).length;
  const bin = hover?.bin ?? data.top;
  const layers = data.bytes[bin] ?? [];
  const weighing = (layer: number): Changes => ({
    metric: isPeak && data.bytes[data.top]?.[layer] ? "peak-bytes" : "alloc-bytes",
    from: undefined,
    to: undefined,
    frame: undefined,
  });
  const rows = layers.map((own, layer) => (
    <SiteRow
      key={layer}
      site={data.sites[layer]}
      weighing={weighing(layer)}
      part={own}
      whole={sum(layers)}
      colour={colours[layer]}
      isMarked={layer === hover?.layer}
    >
      {size(own, data)}
    </SiteRow>
  ));
  const hasOthers = data.bytes.some((own) => own.at(-1));
  return (
    <div class="heap-lane" {...status}>
      <div class="heap-legend">
        <h2>
          <span class="cut">{titleOf(address)}</span>
          <span class="muted number">
            {isPeak && !hover ? "at the peak" : `at ${duration(data.moments_ns[bin] ?? 0)}`}
          </span>
        </h2>
        <ul aria-label="Call sites of the chart">{hasOthers ? rows : rows.slice(0, -1)}</ul>
        {!data.sites.length && <p class="muted">Nothing is live in this time.</p>}
      </div>
      <MemoryPlot
        plot={{ ...track, data, height: track.viewport.height, headroom: 24 }}
        colours={colours}
        topTitle={isPeak ? "Peak" : "Highest here:"}
        hover={hover}
        onHover={setHover}
      />
    </div>
  );
}

export function HeapStrip(props: {
  address: Address;
  overview: Overview;
  isTall: boolean;
}): JSX.Element {
  const { address, isTall } = props;
  const Content = isTall ? Layers : Total;
  // The other views then show the same blocks as the Memory page's table.
  const alongWith = (hasRange: boolean): Changes =>
    hasRange
      ? { metric: "live-bytes" }
      : address.get("metric") === "live-bytes"
        ? { metric: undefined }
        : {};
  return (
    <RangeStrip {...props} label="Heap size" alongWith={isTall ? alongWith : undefined}>
      {(track) => <Content address={address} track={track} />}
    </RangeStrip>
  );
}
