import type { ComponentChildren, JSX } from "preact";
import type { Lens } from "../state/lens";
import { drag } from "./viewport";

/** Where a window lies in the whole run, and how far it is zoomed. */
export function Sliders(props: { lens: Lens; children?: ComponentChildren }): JSX.Element {
  const { lens } = props;
  const percent = (length: number): string => `${(100 * length) / lens.whole}%`;
  const slide = (down: PointerEvent & { currentTarget: HTMLElement }): void => {
    const box = down.currentTarget.getBoundingClientRect();
    const positionOf = (event: PointerEvent): number =>
      ((event.x - box.left) / box.width) * lens.whole;
    const held =
      down.target === down.currentTarget ? lens.start + lens.length / 2 : positionOf(down);
    const move = (event: PointerEvent): void => {
      lens.pan((positionOf(event) - held) / lens.length);
    };
    move(down);
    drag(down, move);
  };
  return (
    <div class="sliders">
      <label>
        Zoom
        <input
          type="range"
          min={0}
          max={Math.log2(lens.whole / lens.shortest)}
          step="any"
          value={Math.log2(lens.whole / lens.length)}
          onInput={(event) => {
            const latest = lens.latest();
            latest.zoom(lens.whole / 2 ** event.currentTarget.valueAsNumber / latest.length, 0.5);
          }}
          onPointerUp={(event) => {
            event.currentTarget.blur();
          }}
        />
      </label>
      <div class="rail" title="The window in the whole run" onPointerDown={slide}>
        <span
          style={{ left: `min(${percent(lens.start)}, 100% - 8px)`, width: percent(lens.length) }}
        />
      </div>
      {props.children}
    </div>
  );
}
