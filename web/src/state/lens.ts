// The part of a long axis that shows, as `start` and `end` of the address: nanoseconds on the
// timeline, allocations in their chart.
import { clamp } from "../ui/numbers";
import { type Address, type Changes, amend, currentAddress, go } from "./address";
import { useKeys } from "./keys";
import { numberIn } from "./trace";

const PAN_FRACTION = 0.15;
const ZOOM_FACTOR = 1.6;

export class Lens {
  readonly start: number;
  readonly length: number;

  constructor(
    address: Address,
    readonly whole: number,
    readonly shortest: number,
  ) {
    const start = numberIn(address, "start") ?? 0;
    [this.start, this.length] = this.fit(start, (numberIn(address, "end") ?? whole) - start);
  }

  private fit(start: number, wanted: number): [start: number, length: number] {
    const length = Math.round(Math.min(Math.max(wanted, this.shortest), this.whole));
    return [Math.round(clamp(start, 0, this.whole - length)), length];
  }

  /** Several steps may be taken before the page is drawn again. */
  latest(): Lens {
    return new Lens(currentAddress(), this.whole, this.shortest);
  }

  fractionOf(position: number): number {
    return (position - this.start) / this.length;
  }

  showing(wantedStart: number, wantedLength: number): Changes {
    const [start, length] = this.fit(wantedStart, wantedLength);
    return { start, end: start + length };
  }

  /** No changes if it is in view. */
  revealing(position: number): Changes {
    const isInView = position >= this.start && position < this.start + this.length;
    return isInView ? {} : this.showing(position - this.length / 2, this.length);
  }

  /** `anchor` is the fraction of the width that stays where it is. */
  zoom(factor: number, anchor: number): void {
    // A small step must not be rounded away.
    const change = this.length * (factor - 1);
    const [, length] = this.fit(0, this.length + Math.sign(change) * Math.ceil(Math.abs(change)));
    amend(this.showing(this.start + anchor * (this.length - length), length));
  }

  pan(fraction: number): void {
    amend(this.showing(this.start + fraction * this.length, this.length));
  }
}

/** Zooming keeps the `selected` position in place. */
export function useLensKeys(lens: Lens, selected?: number): void {
  useKeys({
    pan(event) {
      const goesLeft = event.key === "ArrowLeft" || event.key === "a";
      lens.latest().pan(goesLeft ? -PAN_FRACTION : PAN_FRACTION);
    },
    zoomWindow(event) {
      const anchor = lens.latest().fractionOf(selected ?? NaN);
      const goesOut = event.key === "s" || event.key === "-";
      lens
        .latest()
        .zoom(goesOut ? ZOOM_FACTOR : 1 / ZOOM_FACTOR, anchor >= 0 && anchor <= 1 ? anchor : 0.5);
    },
    wholeRun() {
      go({ start: undefined, end: undefined });
    },
  });
}
