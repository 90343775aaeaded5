// How long frames took, and the slowest of them.
import type { JSX } from "preact";
import type { FramesReport } from "../api/zone_types";
import { selectFrame } from "../state/frame";
import { ZONE_FILTERS } from "../state/pages";
import { Card } from "../summary/Card";
import { count, duration, moment } from "../ui/format";
import { LiveLink } from "../ui/LiveLink";
import { barStyle } from "../ui/Share";
import { type CardProps, ZoneName, measured, useZoneReport } from "./parts";

// The list stays as it is while one after another is selected.
const FILTERS = ZONE_FILTERS.filter((name) => name !== "frame");

function Statistics({ sets }: { sets: FramesReport["statistics"] }): JSX.Element {
  return (
    <>
      {sets.map((set, index) => (
        <div key={index}>
          {sets.length > 1 && <h3>{`${set.process} (${set.pid})`}</h3>}
          <dl class="frame-figures">
            {Object.entries({
              Frames: count(set.count),
              Median: measured(set.median_ns),
              Mean: measured(set.mean_ns),
              Deviation: measured(set.deviation_ns),
              p99: measured(set.p99_ns),
              Max: measured(set.max_ns),
              Spikes: count(set.spikes),
            }).map(([title, value]) => (
              <div key={title}>
                <dt>{title}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </>
  );
}

export function FramesCard({ address, overview }: CardProps): JSX.Element {
  const answer = useZoneReport<FramesReport>(address, "frames", FILTERS);
  const lead = <Statistics sets={answer.data?.statistics ?? []} />;
  return (
    <Card
      view="frames"
      title="Frames"
      note="a spike takes over 1.5 times the median"
      lead={lead}
      answer={answer}
    >
      {(rows) => (
        <table class="fixed">
          <thead>
            <tr>
              <th class="which">Slowest</th>
              <th class="number">Start</th>
              <th class="number">Time</th>
              <th>Zone that grew most</th>
              <th class="number">By</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.frame} aria-selected={address.get("frame") === String(row.frame)}>
                <td>
                  <LiveLink
                    onClick={() => {
                      selectFrame({ ...row, number: row.frame });
                    }}
                  >
                    Frame {count(row.frame)}
                  </LiveLink>
                </td>
                <td class="number muted">{moment(row.start_ns, 1e6)} s</td>
                <td
                  class={row.spike ? "number barred grown" : "number barred"}
                  style={barStyle(row.duration_ns, rows[0]?.duration_ns ?? 0)}
                >
                  {duration(row.duration_ns)}
                </td>
                <td>{row.zone !== null && <ZoneName name={row.zone} overview={overview} />}</td>
                <td class="number muted">
                  {row.zone_excess_ns !== null && `+${duration(row.zone_excess_ns)}`}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}
