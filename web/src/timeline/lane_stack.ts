// Where each lane begins. One with zones is taller by a level for each depth that shows.
import type { Viewport } from "../ui/viewport";

export const LEVEL_HEIGHT = 18;
export const ZONES_PADDING = 4;
export const LOWEST_LANE = 38;
const LOWEST_WITH_DEEPER = 56; // its label has a line more

export class LaneStack {
  private readonly tops = [0];
  private readonly plainHeight: number;

  /** `depths` is by lane, and empty if none has zones. */
  constructor(eventsHeight: number, depths: readonly number[], levels: number) {
    this.plainHeight = Math.max(LOWEST_LANE, eventsHeight);
    let top = 0;
    for (const depth of depths) {
      const zonesHeight = depth && ZONES_PADDING + Math.min(depth, levels) * LEVEL_HEIGHT;
      top += Math.max(
        depth > levels ? LOWEST_WITH_DEEPER : LOWEST_LANE,
        eventsHeight + zonesHeight,
      );
      this.tops.push(top);
    }
  }

  topOf(lane: number): number {
    const known = Math.min(lane, this.tops.length - 1);
    return (this.tops[known] ?? 0) + (lane - known) * this.plainHeight;
  }

  heightOf(lane: number): number {
    return this.topOf(lane + 1) - this.topOf(lane);
  }

  laneAt(y: number): number {
    const known = Math.max(
      0,
      this.tops.findLastIndex((top) => top <= y),
    );
    const beyond = known === this.tops.length - 1 ? y - this.topOf(known) : 0;
    return known + Math.floor(beyond / this.plainHeight);
  }

  /** Scrolls a lane that is near just into view, and one that is far to the middle. */
  reveal(viewport: Viewport, lane: number): void {
    const element = viewport.ref.current;
    if (!element) return;
    const [top, height] = [this.topOf(lane), Math.min(this.heightOf(lane), element.clientHeight)];
    const above = top - element.scrollTop;
    const move = Math.min(0, above) + Math.max(0, above + height - element.clientHeight);
    const isFar = Math.abs(move) > 2 * height;
    element.scrollTop = isFar
      ? top - (element.clientHeight - height) / 2
      : element.scrollTop + move;
  }
}
