// What time goes to, in the order of the API's lists: the names, the colours and their keys.
import type { JSX } from "preact";
import type { Effort } from "../api/rank_types";
import { share } from "../ui/format";
import { sum } from "../ui/numbers";
import { themeValue } from "../ui/theme";

export const EFFORTS: readonly { key: Effort; title: string }[] = [
  { key: "compute", title: "Compute" },
  { key: "mpi", title: "MPI" },
  { key: "io", title: "I/O" },
  { key: "openmp", title: "OpenMP wait" },
  { key: "other", title: "Other" },
];

export const partsOf = (split: Record<Effort, number>): number[] =>
  EFFORTS.map(({ key }) => split[key]);
export const colourOf = (key: Effort): string => `var(--effort-${key})`;
/** For a canvas. */
export const effortFills = (): string[] => EFFORTS.map(({ key }) => themeValue(`effort-${key}`));

/** The efforts that have any time, each with its share. */
export function EffortKeys(props: {
  parts: readonly number[];
  describe?: (part: number) => string;
}): JSX.Element {
  const { parts, describe } = props;
  return (
    <ul class="effort-keys">
      {EFFORTS.map(({ key, title }, index) => {
        const part = parts[index] ?? 0;
        return (
          part > 0 && (
            <li key={key}>
              <span class="key" style={{ background: colourOf(key) }} />
              {title}
              <span class="number muted">
                {describe && `${describe(part)} · `}
                {share(part, sum(parts))}
              </span>
            </li>
          )
        );
      })}
    </ul>
  );
}

/** The parts side by side, in a bar that `whole` would fill. */
export function SplitBar(props: { parts: readonly number[]; whole: number }): JSX.Element {
  return (
    <span class="split-bar">
      {EFFORTS.map(({ key }, index) => {
        const part = props.parts[index] ?? 0;
        const style = { width: `${(100 * part) / props.whole}%`, background: colourOf(key) };
        return part > 0 && <span key={key} style={style} />;
      })}
    </span>
  );
}
