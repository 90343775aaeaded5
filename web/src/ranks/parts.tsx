// What the cards of the Ranks page share.
import type { JSX } from "preact";
import type { CodePlace, RankReport } from "../api/rank_types";
import { type Answer, useAnswer } from "../api/use_answer";
import type { Address } from "../state/address";
import { RANK_FILTERS } from "../state/pages";
import { showCode } from "../state/selection";
import { askEvents } from "../state/trace";
import { duration, place, weight } from "../ui/format";
import { ShortName } from "../ui/ShortName";

/** A view of `dogfish report`, whose shape the caller knows. */
export function useRankReport<T>(address: Address, view: string, limit: number): Answer<T> {
  return useAnswer("report", askEvents(address, { view, limit }, RANK_FILTERS)) as Answer<T>;
}

/** A weight as the time that it stands for, if it stands for any. */
export function amount(value: number, report: RankReport<unknown>): string {
  return report.ns_per_unit
    ? duration(value * report.ns_per_unit)
    : weight(Math.round(value), { unit: report.unit, estimated: false });
}

/** A function's name, which opens its code: at the line, if `isAtLine`. */
export function CodeLink(props: { name: string; at: CodePlace; isAtLine?: boolean }): JSX.Element {
  const { id, file, line } = props.at;
  const name = <ShortName name={props.name} />;
  return (
    <span class="code-link" title={props.name}>
      {id === null ? (
        <span class="cut">{name}</span>
      ) : (
        <button
          type="button"
          class="link cut"
          onClick={() => {
            showCode(id, props.isAtLine && line ? `line-${line}` : undefined);
          }}
        >
          {name}
        </button>
      )}
      <span class="muted cut">{place(file, line ?? 0)}</span>
    </span>
  );
}
