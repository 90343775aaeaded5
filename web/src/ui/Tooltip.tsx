import type { ComponentChildren, JSX } from "preact";
import type { Point } from "./Popover";

const TALLEST = 190;

// In the top layer, no ancestor can clip it or become what it is placed in.
function raise(element: HTMLElement | null): void {
  queueMicrotask(() => {
    if (element?.isConnected) element.showPopover();
  });
}

/** Stands beside the pointer, on the side that has room. */
export function Tooltip({ at, children }: { at: Point; children: ComponentChildren }): JSX.Element {
  const side =
    at.x > innerWidth / 2 ? { right: `${innerWidth - at.x + 12}px` } : { left: `${at.x + 14}px` };
  const level =
    at.y > innerHeight - TALLEST
      ? { bottom: `${innerHeight - at.y + 12}px` }
      : { top: `${at.y + 16}px` };
  return (
    <div ref={raise} popover="manual" class="tooltip" role="tooltip" style={{ ...side, ...level }}>
      {children}
    </div>
  );
}
