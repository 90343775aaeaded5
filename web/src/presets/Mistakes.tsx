import type { JSX } from "preact";
import type { Mistake } from "../api/preset_types";
import { sentence } from "../ui/format";
import { Prose } from "../ui/Message";

export function Mistakes(props: { rows: readonly Mistake[]; showsLine?: boolean }): JSX.Element {
  return (
    <ul class="mistakes" aria-live="polite">
      {props.rows.map((row) => (
        <li key={`${row.line} ${row.error}`}>
          {props.showsLine && row.line > 0 && <b>Line {row.line}: </b>}
          {sentence(row.error)} <Prose text={row.remedy ?? ""} />
          {row.from_spot !== undefined && (
            <pre>
              {row.before_spot}
              <mark>{row.from_spot[0] ?? " "}</mark>
              {row.from_spot.slice(1)}
            </pre>
          )}
        </li>
      ))}
    </ul>
  );
}
