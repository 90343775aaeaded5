// The figures of what a program marks: its frames, its zones and its counters.
import type { JSX } from "preact";
import type { Report } from "../api/trace_types";
import type { ValueRow, ZoneRow, ZonesReport } from "../api/zone_types";
import { isLive } from "../snapshot/manifest";
import { type Changes, go } from "../state/address";
import { Card } from "../summary/Card";
import { count, duration, figure, place } from "../ui/format";
import { Prose } from "../ui/Message";
import { barStyle } from "../ui/Share";
import { FramesCard } from "./FramesCard";
import { type CardProps, Head, ZoneName, measured, useZoneReport } from "./parts";
import { SpikeCard } from "./SpikeCard";

const SPREAD = [
  ["Mean", "mean_ns"],
  ["Deviation", "deviation_ns"],
  ["Min", "min_ns"],
  ["p99", "p99_ns"],
  ["Max", "max_ns"],
] as const;

function Link({ title, changes }: { title: string; changes: Changes }): JSX.Element {
  return (
    <button
      type="button"
      class="link"
      onClick={() => {
        go(changes);
      }}
    >
      {title}
    </button>
  );
}

function asideOf(row: ZoneRow): string {
  const unfinished = row.unfinished ? `${count(row.unfinished)} unfinished, ` : "";
  return unfinished + place(row.file, row.line ?? 0);
}

function ZonesCard({ address, overview }: CardProps): JSX.Element {
  const answer = useZoneReport<ZonesReport>(address, "zones");
  const lead = (
    <p class="lead muted">
      <Prose text={answer.data?.caption ?? ""} />{" "}
      {address.get("zone") !== undefined && (
        <Link title="Show the functions in this zone" changes={{ view: "heavy" }} />
      )}
      {isLive && answer.data?.outside && (
        <Link title="Show what ran outside" changes={{ view: "heavy", "no-zone": "" }} />
      )}
    </p>
  );
  return (
    <Card view="zones" title="Zones" lead={lead} answer={answer}>
      {(rows) => (
        <table class="fixed">
          <Head
            name="Zone"
            numbers={["Count", "Total", "Self", ...SPREAD.map(([title]) => title)]}
          />
          <tbody>
            {rows.map((row) => (
              <tr key={row.name}>
                <td>
                  <ZoneName name={row.name} overview={overview} aside={asideOf(row)} />
                </td>
                <td class="number">{count(row.count)}</td>
                <td class="number">{duration(row.total_ns)}</td>
                <td class="number barred" style={barStyle(row.self_ns, rows[0]?.self_ns ?? 0)}>
                  {duration(row.self_ns)}
                </td>
                {SPREAD.map(([, key]) => (
                  <td key={key} class="number muted">
                    {measured(row[key])}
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

function ValuesCard({ address }: CardProps): JSX.Element {
  const answer = useZoneReport<Report<ValueRow>>(address, "values");
  return (
    <Card
      view="values"
      title="Counters"
      note="the mean is of the values, however long each held"
      answer={answer}
    >
      {(rows) => (
        <table class="fixed">
          <Head name="Counter" numbers={["Values", "Min", "Mean", "Max", "Last"]} />
          <tbody>
            {rows.map((row) => (
              <tr key={row.name}>
                <td class="cut">
                  {row.name} <span class="muted">{place(row.file, row.line ?? 0)}</span>
                </td>
                {[row.count, row.min, row.mean, row.max, row.last].map((value, column) => (
                  <td key={column} class="number">
                    {value === null ? "–" : figure(value)}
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

export function ZonesPage(props: CardProps): JSX.Element {
  const { zones } = props.overview;
  return (
    <div class="summary zones">
      {zones.frames > 0 && <FramesCard {...props} />}
      {zones.frames > 0 && <SpikeCard {...props} />}
      {zones.count > 0 && <ZonesCard {...props} />}
      {zones.values > 0 && <ValuesCard {...props} />}
    </div>
  );
}
