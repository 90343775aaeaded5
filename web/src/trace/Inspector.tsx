// All that is known of the selected event.
import type { JSX } from "preact";
import type { Inspection, TraceEvent } from "../api/trace_types";
import { useAnswer } from "../api/use_answer";
import { type Address, amend, go } from "../state/address";
import { useKeys } from "../state/keys";
import { pageOf } from "../state/pages";
import { andWhereabouts } from "../state/ranks";
import { isTrace } from "../state/recording";
import { askEvents, numberIn, showOnTimeline } from "../state/trace";
import { trackOf } from "../timeline/tracks";
import { type Fact, Facts } from "../ui/Facts";
import { duration, moment } from "../ui/format";
import { Failure } from "../ui/Message";
import { ZoneDetails } from "../zones/ZoneDetails";
import { Frames } from "./Frames";
import { TypeIcon } from "./TypeToggles";

export function lasted(event: TraceEvent): string {
  return event.duration_ns ? `${event.unfinished ? "≥ " : ""}${duration(event.duration_ns)}` : "";
}

function Details({
  inspection,
  isOnTimeline,
}: {
  inspection: Inspection;
  isOnTimeline: boolean;
}): JSX.Element {
  const [event] = inspection.rows;
  const track = trackOf(event.type);
  const isCall = event.type === "syscall";
  const facts: Fact[] = [
    [isCall ? "Arguments" : "Details", event.details],
    ["Result", event.result ?? (isCall && "did not return while recorded")],
    ["Start", `${moment(event.time_ns, 1)} s`],
    ["Duration", lasted(event)],
    ["Thread", event.tid > 0 && `${event.thread} (${event.tid})`],
    ["Process", event.tid > 0 && `${inspection.process} (${event.pid})${andWhereabouts(event)}`],
    [
      event.type === "wait" ? "Last CPU" : "CPU",
      event.tid > 0 && event.cpu !== null && String(event.cpu),
    ],
    ["Priority", inspection.priority],
  ];
  return (
    <>
      <header>
        <h2>
          <TypeIcon type={event.type} />{" "}
          {event.type === "run" ? `run, then ${event.name}` : event.name}{" "}
          {event.type !== "run" && event.name !== event.type && (
            <span class="muted">{track?.noun}</span>
          )}
        </h2>
        <Facts facts={facts} />
        <div class="buttons">
          {isTrace() && (
            <button
              type="button"
              onClick={() => {
                if (isOnTimeline) go({ view: "trace" });
                else showOnTimeline(event);
              }}
            >
              {isOnTimeline ? "Show in the trace" : "Show on the timeline"}
            </button>
          )}
        </div>
      </header>
      {inspection.depth > 0 && (
        <h3>{event.type === "run" ? "Stack when it left the CPU" : "Stack"}</h3>
      )}
      <Frames stack={inspection} metric={track?.metric} />
    </>
  );
}

export function Inspector({
  address,
  hint,
}: {
  address: Address;
  hint: string;
}): JSX.Element | null {
  const event = numberIn(address, "event");
  const { data, error, status } = useAnswer(
    "event",
    event === undefined ? null : askEvents(address, { event }, []),
  );
  const span = event === undefined ? numberIn(address, "span") : undefined;
  const zone = useAnswer("zone", span === undefined ? null : askEvents(address, { span }, []));
  useKeys({
    leave() {
      amend({ event: undefined, span: undefined });
    },
  });
  if (address.get("sidebar") === "0") return null;
  return (
    <aside class="sidebar inspector" aria-label="Inspector" {...status}>
      {error && <Failure error={error} />}
      {data && <Details inspection={data} isOnTimeline={pageOf(address)?.name === "timeline"} />}
      {zone.error && <Failure error={zone.error} />}
      {zone.data && <ZoneDetails zone={zone.data} />}
      {event === undefined && span === undefined && <p class="advice">{hint}</p>}
    </aside>
  );
}
