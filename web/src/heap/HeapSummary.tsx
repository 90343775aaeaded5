// The first page of a malloc trace: peak, leaks and churn.
import type { ComponentChildren, JSX } from "preact";
import type { HeapRow } from "../api/heap_types";
import type { Report } from "../api/trace_types";
import type { Answer } from "../api/use_answer";
import { chooseHeap } from "../profile/HeapMenu";
import type { Address } from "../state/address";
import { heapNameOf, useHeapReport } from "../state/heap";
import { Card } from "../summary/Card";
import { about, duration, share, size, tally } from "../ui/format";
import { LiveLink } from "../ui/LiveLink";
import { MetricLink, SitesCard } from "./SitesCard";

const basis = (row: HeapRow): { estimated: boolean } => ({ estimated: row.sample_bytes > 0 });

interface Topic {
  metric: string;
  title: string;
  figure: (row: HeapRow) => string;
  detail: (row: HeapRow) => ComponentChildren;
}

const TOPICS: readonly Topic[] = [
  {
    metric: "peak-bytes",
    title: "Peak",
    figure: (row) => size(row.peak_bytes, basis(row)),
    detail: (row) => `live at once, after ${duration(row.peak_ns)}`,
  },
  {
    metric: "leaked-bytes",
    title: "Leaks",
    figure: (row) => size(row.leaked_bytes, basis(row)),
    detail: (row) => `never freed, in ${tally(row.leaked_blocks, basis(row), "block")}`,
  },
  {
    metric: "allocs",
    title: "Churn",
    figure: (row) => tally(row.allocs, basis(row), "allocation"),
    detail: (row) => (
      <>
        <MetricLink metric="alloc-bytes">{size(row.alloc_bytes, basis(row))}</MetricLink> in all;{" "}
        <MetricLink metric="short-lived">
          {about(share(row.short_lived, row.allocs), basis(row))}
        </MetricLink>{" "}
        freed within 1 ms
      </>
    ),
  },
];

function Lead({ topic, row }: { topic: Topic; row?: HeapRow }): JSX.Element {
  return (
    <div class="card-lead">
      {row && (
        <>
          <MetricLink metric={topic.metric}>{topic.figure(row)}</MetricLink>
          <p class="muted">{topic.detail(row)}</p>
        </>
      )}
    </div>
  );
}

const COLUMNS: Record<string, (row: HeapRow) => string> = {
  Peak: (row) => size(row.peak_bytes, basis(row)),
  "Never freed": (row) => size(row.leaked_bytes, basis(row)),
  Allocations: (row) => tally(row.allocs, basis(row)),
  "In all": (row) => size(row.alloc_bytes, basis(row)),
};

function HeapsCard(props: { answer: Answer<Report<HeapRow>>; chosen: string }): JSX.Element {
  const note = "overlap, so they do not add up. Mappings are address space, not resident memory";
  return (
    <Card view="heaps" title="Heaps" note={note} answer={props.answer}>
      {(rows) => (
        <table>
          <thead>
            <tr>
              <th>Heap</th>
              {Object.keys(COLUMNS).map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                <td>
                  {row.name === props.chosen ? (
                    <b>{row.name}</b>
                  ) : (
                    <LiveLink
                      onClick={() => {
                        chooseHeap(row.name);
                      }}
                    >
                      {row.name}
                    </LiveLink>
                  )}
                </td>
                {Object.entries(COLUMNS).map(([title, figure]) => (
                  <td key={title} class="number">
                    {figure(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

export function HeapSummary({ address }: { address: Address }): JSX.Element {
  const answer = useHeapReport<HeapRow>(address, "heaps");
  const chosen = heapNameOf(address);
  const row = answer.data?.rows.find(({ name }) => name === chosen);
  return (
    <div class="summary heap-summary">
      {TOPICS.map((topic) => (
        <SitesCard
          key={topic.metric}
          address={address}
          metric={topic.metric}
          title={topic.title}
          lead={<Lead topic={topic} row={row} />}
        />
      ))}
      {answer.data?.rows.some((other) => other !== row && other.peak_bytes) && (
        <HeapsCard answer={answer} chosen={chosen} />
      )}
    </div>
  );
}
