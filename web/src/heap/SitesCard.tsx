// The call sites that weigh most by a metric.
import type { ComponentChildren, JSX } from "preact";
import type { Sites } from "../api/heap_types";
import { useAnswer } from "../api/use_answer";
import { type Address, go } from "../state/address";
import { askBlocks } from "../state/heap";
import { Card, limitOf } from "../summary/Card";
import { count, weight } from "../ui/format";
import { SiteRow } from "./SiteList";

function basisOf({ samples, margin_percent }: Sites): string {
  const margin =
    margin_percent < 1000
      ? `±${count(margin_percent)}%`
      : `or up to ${count(Math.floor(margin_percent / 100) + 1)} times that`;
  return samples ? `${count(samples, "sample")}, ${margin}` : "no samples, so little or none";
}

export function SitesCard(props: {
  address: Address;
  metric: string;
  title: string;
  note?: string;
  /** It stands above the sites. Without it, their total does. */
  lead?: ComponentChildren;
}): JSX.Element {
  const { address, metric } = props;
  const answer = useAnswer(
    "sites",
    askBlocks(address, { metric, limit: limitOf(address, metric) }),
  );
  const { data } = answer;
  const total = data && (
    <p class="card-lead">
      <MetricLink metric={metric}>{weight(data.total, data)}</MetricLink>
    </p>
  );
  const basis = data?.estimated && basisOf(data);
  const note = [props.note, basis].filter(Boolean).join(" · ");
  return (
    <Card {...props} note={note} view={metric} answer={answer} lead={props.lead ?? total}>
      {(rows) => (
        <ul class="sites">
          {rows.map((row, index) => (
            <SiteRow
              key={index}
              site={row}
              weighing={{ metric }}
              part={row.self}
              whole={data?.total ?? 0}
            >
              {data && weight(row.self, data)}
            </SiteRow>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function MetricLink(props: { metric: string; children: ComponentChildren }): JSX.Element {
  return (
    <button
      type="button"
      class="link"
      title={`Show the stacks by ${props.metric}`}
      onClick={() => {
        go({ view: "heavy", metric: props.metric });
      }}
    >
      {props.children}
    </button>
  );
}
