// The small drawings of a change.
import type { JSX } from "preact";
import type { Change, Presence } from "../api/diff_types";
import { MEANINGS, gist } from "./change";

const REACH = 1.5;

/**
 * An interval beside 0, as a share of the larger side. On a scale of square roots, that of a slight
 * change still shows whether it holds 0.
 */
export function IntervalBar({ change }: { change: Change }): JSX.Element {
  const reach = REACH * Math.max(change.before, change.after) || 1;
  const at = (value: number): number =>
    50 + 50 * Math.sign(value) * Math.sqrt(Math.min(1, Math.abs(value) / reach));
  const style = {
    "--low": `${at(change.change_low)}%`,
    "--high": `${at(change.change_high)}%`,
    "--at": `${at(change.change)}%`,
  };
  return (
    <span class="interval" data-verdict={change.verdict} style={style} aria-hidden="true">
      <i />
    </span>
  );
}

export function VerdictBadge(props: { change: Change; presence?: Presence | null }): JSX.Element {
  const { verdict } = props.change;
  return (
    <span class="verdict" data-verdict={verdict} title={MEANINGS[verdict]}>
      {props.presence ?? verdict}
    </span>
  );
}

export function Gist({ change }: { change?: Change }): JSX.Element | null {
  if (!change) return null;
  return (
    <span class="gist" data-verdict={change.verdict} title={MEANINGS[change.verdict]}>
      {gist(change)}
    </span>
  );
}
