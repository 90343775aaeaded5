import type { ComponentChildren, JSX } from "preact";
import type { Report } from "../api/trace_types";
import type { Answer } from "../api/use_answer";
import { type Address, amend } from "../state/address";
import { numberIn } from "../state/trace";
import { count, sentence } from "../ui/format";
import { Prose } from "../ui/Message";

const FEW_ROWS = 8;
const MORE_FACTOR = 8;
const MOST_ROWS = 4096;

/** How many rows the card of a view lists. */
export function limitOf(address: Address, view: string, usual = FEW_ROWS): number {
  return Math.min(MOST_ROWS, Math.max(1, numberIn(address, `rows-${view}`) ?? usual));
}

export function Card<Row>(props: {
  view: string;
  title: string;
  note?: string;
  lead?: ComponentChildren;
  tail?: ComponentChildren;
  answer: Answer<Pick<Report<Row>, "rows" | "omitted" | "is_exhausted">>;
  children: (rows: Row[]) => ComponentChildren;
}): JSX.Element {
  const { data, error, status } = props.answer;
  return (
    <section class={`tile tile-${props.view}`} aria-label={props.title} {...status}>
      <h2>
        {props.title} <span class="muted">{props.note}</span>
      </h2>
      {props.lead}
      {error && (
        <p class="muted">
          <Prose text={`${sentence(error.message)} ${error.remedy ?? ""}`} />
        </p>
      )}
      {data && (data.rows.length ? props.children(data.rows) : <p class="muted">None.</p>)}
      {data?.is_exhausted && data.omitted > 0 && (
        <p class="muted">{count(data.omitted)} more are left out of this file.</p>
      )}
      {data && !data.is_exhausted && data.omitted > 0 && (
        <button
          type="button"
          class="link"
          disabled={data.rows.length >= MOST_ROWS}
          onClick={() => {
            amend({ [`rows-${props.view}`]: data.rows.length * MORE_FACTOR });
          }}
        >
          {count(data.omitted)} more
        </button>
      )}
      {props.tail}
    </section>
  );
}
