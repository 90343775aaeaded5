// The selected frame, or else the slowest, against a typical one.
import type { ComponentChildren, JSX } from "preact";
import type { ChangeRow, SpikeReport } from "../api/zone_types";
import { isLive } from "../snapshot/manifest";
import { withFixedQuery } from "../state/address";
import { selectFrame } from "../state/frame";
import { Card } from "../summary/Card";
import { count, duration, place } from "../ui/format";
import { Notices } from "../ui/Notices";
import { barStyle } from "../ui/Share";
import { type CardProps, Head, ZoneName, useZoneReport } from "./parts";

// The others are of the whole recording, and stand above the page.
const OWN_NOTICES = ["off-cpu", "few-samples", "no-samples"];
const MOST_FUNCTIONS = 5;

function Changes(props: {
  title: string;
  rows: readonly ChangeRow[];
  wholeNs: number;
  nameOf: (row: ChangeRow) => ComponentChildren;
}): JSX.Element {
  return (
    <table class="fixed">
      <Head name={props.title} numbers={["Change", "This frame", "Typical"]} />
      <tbody>
        {props.rows.map((row, index) => (
          <tr key={index}>
            <td class="cut">{props.nameOf(row)}</td>
            <td
              class="number barred grown"
              style={barStyle(Math.max(0, row.excess_ns), props.wholeNs)}
            >
              {row.excess_ns !== 0 && (row.excess_ns < 0 ? "−" : "+")}
              {duration(Math.abs(row.excess_ns))}
            </td>
            <td class="number">{duration(row.self_ns)}</td>
            <td class="number muted">{duration(row.typical_ns)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Verdict({ report }: { report: SpikeReport }): JSX.Element {
  const { frame } = report;
  const link = (view: string, title: string): JSX.Element => (
    <button
      type="button"
      class="link"
      onClick={() => {
        selectFrame({ ...frame, number: frame.frame }, view);
      }}
    >
      {title}
    </button>
  );
  return (
    <>
      <p class="lead">
        Frame {count(frame.frame)} took <b>{duration(frame.duration_ns)}</b>, against{" "}
        {duration(frame.typical_ns)} for a typical frame (the mean of {count(frame.typical_frames)}
        ). {!frame.spike && "It is no spike. "}
        <span class="links">
          {isLive && link("timeline", "Timeline")}{" "}
          {isLive && frame.samples > 0 && link("flame", "Flame")}
        </span>
      </p>
      <Notices notices={report.notices.filter((notice) => OWN_NOTICES.includes(notice.id))} />
    </>
  );
}

export function SpikeCard({ address, overview }: CardProps): JSX.Element {
  const answer = useZoneReport<SpikeReport>(address, "spike");
  const { data } = answer;
  const functions =
    data?.functions?.filter((row) => row.excess_ns > 0).slice(0, MOST_FUNCTIONS) ?? [];
  const wholeNs = Math.max(data?.rows[0]?.excess_ns ?? 0, functions[0]?.excess_ns ?? 0);
  return (
    <Card
      view="spike"
      title={
        data?.frame.spike === false ? "Where did this frame’s time go?" : "Why was this frame slow?"
      }
      note={withFixedQuery(address).get("frame") ? "the selected one" : "the slowest"}
      lead={data && <Verdict report={data} />}
      answer={answer}
      tail={
        data &&
        functions.length > 0 && (
          <Changes
            title={`Functions, estimated from ${count(data.frame.samples, "sample")}`}
            rows={functions}
            wholeNs={wholeNs}
            nameOf={(row) => (
              <span title={row.name}>
                {row.name} <span class="muted">{place(row.file, row.line ?? 0)}</span>
              </span>
            )}
          />
        )
      }
    >
      {(rows) => (
        <Changes
          title="Zones by self time, summed over threads"
          rows={rows}
          wholeNs={wholeNs}
          nameOf={(row) => <ZoneName name={row.name} overview={overview} />}
        />
      )}
    </Card>
  );
}
