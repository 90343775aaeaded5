// The timeline's canvas, and what the pointer does on it.
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { ZoneTuple } from "../api/zone_types";
import { amend, go } from "../state/address";
import type { Lens } from "../state/lens";
import { windowAround } from "../state/trace";
import { count, duration, moment } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { UNFINISHED } from "../zones/ZoneDetails";
import { type Extras, drawTimeline } from "./draw";
import { lastedOf } from "./draw_zones";
import { type Hit, type Scene, hitAt } from "./scene";

function describeZone(zone: ZoneTuple, { names }: Extras): JSX.Element {
  const [startNs, durationNs, name, , selfNs, isUnfinished] = zone;
  return (
    <>
      <b class="name">{names[name]}</b>
      <p class="muted">
        {lastedOf(durationNs, isUnfinished)} ({duration(selfNs)} self) at {moment(startNs)} s
      </p>
      {isUnfinished > 0 && <p class="muted">{UNFINISHED}</p>}
    </>
  );
}

function describe(hit: Hit, extras: Extras): JSX.Element {
  if (hit.zone) return describeZone(hit.zone, extras);
  const noun = hit.track?.noun ?? "zone";
  return (
    <>
      <b class="name">
        {hit.span ? `${noun}${hit.span[4] ? `: ${hit.span[4]}` : ""}` : count(hit.count, noun)}
        {hit.among !== undefined && `, among them ${extras.names[hit.among] ?? ""}`}
      </b>
      <p class="muted">
        {!hit.span && "start within "}
        {hit.lengthNs > 0 && `${duration(hit.lengthNs)} `}
        {hit.span ? "at" : "of"} {moment(hit.startNs)} s{!hit.span && ". Click to zoom in."}
      </p>
    </>
  );
}

export function Surface(props: { scene: Scene; extras: Extras; lens: Lens }): JSX.Element {
  const { scene, extras, lens } = props;
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      drawTimeline(context, scene, extras);
    },
    [scene, extras],
  );
  return (
    <LensCanvas
      lens={lens}
      width={scene.width}
      height={scene.height}
      draw={draw}
      hitAt={(at) => hitAt(scene, at.x, at.y)}
      describeHit={(hit) => describe(hit, extras)}
      describeLength={duration}
      onClick={(hit) => {
        if (hit && hit.count > 1)
          go(lens.showing(hit.startNs - 4 * hit.lengthNs, 9 * hit.lengthNs));
        else amend({ event: hit?.span?.[3], span: hit?.zone?.[3], lane: hit?.index });
      }}
      onDoubleClick={(hit) => {
        if (hit?.span) go(windowAround(hit.span[0], hit.span[1]));
        if (hit?.zone) go(lens.showing(hit.startNs - 0.1 * hit.lengthNs, 1.2 * hit.lengthNs));
      }}
    />
  );
}
