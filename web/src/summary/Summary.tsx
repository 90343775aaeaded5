// The first page of a trace.
import type { JSX } from "preact";
import type { Reason, SchedulerRow, WaitRow } from "../api/trace_types";
import type { Overview } from "../api/types";
import { type Address, go } from "../state/address";
import { andWhereabouts, taskKey } from "../state/ranks";
import { count, duration, place } from "../ui/format";
import { LiveLink } from "../ui/LiveLink";
import { barStyle } from "../ui/Share";
import { Card, limitOf } from "./Card";
import { KindsCard } from "./KindsCard";
import { TimeCard } from "./TimeCard";
import { useReport } from "./use_report";

const REASONS: readonly Reason[] = [
  "blocked",
  "preempted",
  "slice_used",
  "yielded",
  "throttled",
  "exec",
  "exit",
  "unknown",
];
const TIMES = [
  ["mean_ns", "Mean run"],
  ["min_ns", "Shortest"],
  ["max_ns", "Longest"],
  ["blocked_ns", "Blocked"],
  ["ready_ns", "Ready"],
] as const;

function reasonsOf(row: SchedulerRow): string {
  return REASONS.filter((reason) => row[reason])
    .sort((a, b) => row[b] - row[a])
    .map((reason) => `${count(row[reason])} ${reason.replace("_", " ")}`)
    .join(", ");
}

function SchedulerCard({ address }: { address: Address }): JSX.Element {
  const answer = useReport<SchedulerRow>(address, "scheduler", limitOf(address, "scheduler"));
  return (
    <Card view="scheduler" title="Scheduler" note={answer.data?.caption ?? ""} answer={answer}>
      {(rows) => (
        <table>
          <thead>
            <tr>
              <th>Thread</th>
              <th class="number">Runs</th>
              <th class="number">On a CPU</th>
              {TIMES.map(([key, title]) => (
                <th key={key} class="number">
                  {title}
                </th>
              ))}
              <th>Priority</th>
              <th>Why it left the CPU</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                <td>
                  <LiveLink
                    title={`Show this thread of ${row.process} on the timeline`}
                    onClick={() => {
                      go({ view: "timeline", thread: taskKey(row.tid, row), lane: undefined });
                    }}
                  >
                    {row.name}
                  </LiveLink>{" "}
                  <span class="muted">
                    {row.tid}
                    {andWhereabouts(row)}
                  </span>
                </td>
                <td class="number">{count(row.runs)}</td>
                <td
                  class="number barred"
                  style={barStyle(row.running_ns, rows[0]?.running_ns ?? 0)}
                >
                  {duration(row.running_ns)}
                </td>
                {TIMES.map(([key]) => (
                  <td key={key} class="number">
                    {duration(row[key])}
                  </td>
                ))}
                <td class="muted">{row.priority ?? "unknown"}</td>
                <td class="muted">{reasonsOf(row)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

function WaitsCard({ address }: { address: Address }): JSX.Element {
  const answer = useReport<WaitRow>(address, "waits", limitOf(address, "waits"));
  return (
    <Card view="waits" title="Waits" note="and where in the program" answer={answer}>
      {(rows) => (
        <table class="fixed">
          <thead>
            <tr>
              <th>Wait</th>
              <th>In</th>
              <th class="number">Time</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                <td class="cut">
                  <button
                    type="button"
                    class="link"
                    title="Show its stacks"
                    onClick={() => {
                      go({
                        view: "inverted",
                        metric: "wall-ns",
                        kind: undefined,
                        search: row.name,
                      });
                    }}
                  >
                    {row.name.slice(1, -1)}
                  </button>
                </td>
                <td class="cut" title={row.function ?? undefined}>
                  {row.function} <span class="muted">{place(row.file, row.line ?? 0)}</span>
                </td>
                <td class="number barred" style={barStyle(row.total_ns, rows[0]?.total_ns ?? 0)}>
                  {duration(row.total_ns)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

export function Summary({
  address,
  overview,
}: {
  address: Address;
  overview: Overview;
}): JSX.Element {
  return (
    <div class="summary">
      <TimeCard address={address} />
      <WaitsCard address={address} />
      {overview.info.events.fault !== undefined && (
        <>
          <KindsCard address={address} view="syscalls" />
          <KindsCard address={address} view="faults" />
        </>
      )}
      <SchedulerCard address={address} />
    </div>
  );
}
