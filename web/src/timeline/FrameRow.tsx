// The frames in the timeline's window, under its axis. A click selects one.
import type { JSX } from "preact";
import { useCallback, useContext } from "preact/hooks";
import type { FrameBar, FrameTimes } from "../api/zone_types";
import { FrameContext, selectFrame } from "../state/frame";
import type { Lens } from "../state/lens";
import type { Span } from "../state/query";
import { count, duration } from "../ui/format";
import { LensCanvas } from "../ui/LensCanvas";
import { DarkContext } from "../ui/theme";
import { type FrameScene, barAt, isSlow, slowestOf } from "../zones/draw_frames";
import { describeBar } from "../zones/FrameStrip";
import { themed } from "./draw";
import { CHARACTER, sidesOf } from "./draw_track";

const HEIGHT = 20;

function drawRow(
  context: CanvasRenderingContext2D,
  scene: FrameScene,
  isDark: boolean,
  chosen: number | undefined,
): void {
  context.font = `11px ${themed("font", isDark)}`;
  context.textBaseline = "middle";
  context.textAlign = "center";
  const box = (startNs: number, lengthNs: number, colour: string, alpha: number): void => {
    const [left, right] = sidesOf(scene, [startNs, lengthNs]);
    context.fillStyle = themed(colour, isDark);
    context.globalAlpha = alpha;
    context.fillRect(left, 2, right - left - (right - left > 4 ? 1.5 : 0), HEIGHT - 4);
    context.globalAlpha = 1;
  };
  for (const [startNs, endNs, frames, , number, ownStartNs, ownNs] of scene.data.bars) {
    box(startNs, endNs - startNs, "line", 1);
    if (number === chosen) box(ownStartNs, ownNs, "accent", 0.35);
    else if (isSlow(ownNs, scene.data)) box(ownStartNs, ownNs, "heat", 0.5);
    // A label that the edge cut would pass for another number.
    const sides = sidesOf(scene, [startNs, endNs - startNs]);
    const [left, right] = [Math.max(0, sides[0]), Math.min(scene.width, sides[1])];
    const text = [`Frame ${count(number)} · ${duration(ownNs)}`, duration(ownNs)].find(
      (own) => own.length * CHARACTER + 6 < right - left,
    );
    context.fillStyle = themed("text", isDark);
    if (text && frames === 1) context.fillText(text, (left + right) / 2, HEIGHT / 2 + 0.5);
  }
}

export function FrameRow(props: {
  data: FrameTimes;
  shown: Span;
  width: number;
  lens: Lens;
}): JSX.Element {
  const { data, shown, width, lens } = props;
  const isDark = useContext(DarkContext);
  const chosen = useContext(FrameContext)?.number;
  const scene = { data, shown, width, height: HEIGHT };
  const draw = useCallback(
    (context: CanvasRenderingContext2D) => {
      drawRow(context, scene, isDark, chosen);
    },
    [data, shown.startNs, shown.endNs, width, isDark, chosen],
  );
  return (
    <div class="frame-row" style={{ height: `${HEIGHT + 1}px` }}>
      <span class="muted">Frames</span>
      <LensCanvas<FrameBar>
        lens={lens}
        width={width}
        height={HEIGHT}
        draw={draw}
        hitAt={(at) => barAt(scene, at.x)}
        describeHit={(bar) => describeBar(bar, data)}
        describeLength={duration}
        onClick={(bar) => {
          if (bar) selectFrame(slowestOf(bar));
        }}
      />
    </div>
  );
}
