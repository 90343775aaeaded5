// The timeline's canvas, and what the pointer does on it.
import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import { amend, go } from "../state/address";
import type { Lens } from "../state/lens";
import { windowAround } from "../state/trace";
import { count, duration, moment } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { type Extras, drawTimeline } from "./draw";
import { type Hit, type Scene, hitAt } from "./scene";

function describe(hit: Hit): JSX.Element {
  const { noun } = hit.track;
  return (
    <>
      <b class="name">
        {hit.span ? `${noun}${hit.span[4] ? `: ${hit.span[4]}` : ""}` : count(hit.count, noun)}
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
      describeHit={describe}
      describeLength={duration}
      onClick={(hit) => {
        if (hit && !hit.span) go(lens.showing(hit.startNs - 4 * hit.lengthNs, 9 * hit.lengthNs));
        else amend({ event: hit?.span?.[3], lane: hit?.index });
      }}
      onDoubleClick={(hit) => {
        if (hit?.span) go(windowAround(hit.span[0], hit.span[1]));
      }}
    />
  );
}
