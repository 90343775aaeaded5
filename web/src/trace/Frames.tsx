// A stack, innermost first. Each frame of code leads to its line in the code browser.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Stack } from "../api/trace_types";
import { showSite } from "../state/selection";
import { classes, count, place } from "../ui/format";
import { PaletteContext } from "../ui/palette";
import { ShortName } from "../ui/ShortName";

/** `metric` and `kind` must weigh this stack, so that the code browser has a cost to show. */
export function Frames({
  stack,
  metric,
  kind,
}: {
  stack: Stack;
  metric?: string;
  kind?: string;
}): JSX.Element {
  const palette = useContext(PaletteContext);
  return (
    <ol class="frames" aria-label="Stack">
      {stack.frames.map((frame, index) => (
        <li key={index}>
          <button
            type="button"
            class={classes("tinted", { blamed: frame.blamed })}
            style={palette.style(frame.module, frame.kernel)}
            disabled={!frame.is_code}
            title={frame.is_code ? `${frame.name}\n${frame.module}` : undefined}
            onClick={() => {
              showSite(frame, { metric, kind });
            }}
          >
            <span class="swatch" />
            <span class={classes("name cut", { kernel: frame.kernel })}>
              <ShortName name={frame.name} />
            </span>
            <span class="muted cut">
              {frame.is_code && (place(frame.at_file, frame.at_line) || frame.module)}
            </span>
          </button>
        </li>
      ))}
      {stack.depth > stack.frames.length && (
        <li class="muted">{count(stack.depth - stack.frames.length, "outer frame")} not listed</li>
      )}
    </ol>
  );
}
