// Each column with its total and a switch for its chart, and then those that have no values.
import type { JSX } from "preact";
import type { Sheet, SheetColumn } from "../api/counter_types";
import { type Address, go } from "../state/address";
import { duration, sentence } from "../ui/format";
import { Prose } from "../ui/Message";
import { chartsOf, nameOf, toggleChart, withAll } from "./address";
import { describeColumn, explainCell, formatCell } from "./cells";

interface Props {
  address: Address;
  sheet: Sheet;
}

function Remove({ address, name }: { address: Address; name: string }): JSX.Element | null {
  const formulas = address.all("formula");
  const kept = formulas.filter((own) => nameOf(own) !== name);
  if (kept.length === formulas.length) return null;
  return (
    <button
      type="button"
      class="link"
      aria-label={`Remove ${name}`}
      onClick={() => {
        go(withAll(address, "formula", kept));
      }}
    >
      Remove
    </button>
  );
}

function Entry({ address, sheet, column }: Props & { column: SheetColumn }): JSX.Element {
  return (
    <li>
      <label title={describeColumn(column)}>
        <input
          type="checkbox"
          checked={chartsOf(address, sheet.columns).includes(column)}
          onChange={() => {
            toggleChart(sheet.columns, column.name);
          }}
        />
        <span class="cut">{column.name}</span>
        <b class="number" title={column.reason ?? explainCell(column.total, column.marks)}>
          {formatCell(column, column.total, column.marks)}
        </b>
      </label>
      <p class="muted">
        <span class="cut">{column.help ?? column.formula}</span>
        <Remove address={address} name={column.name} />
      </p>
    </li>
  );
}

export function ColumnList(props: Props): JSX.Element {
  const { columns, duration_ns } = props.sheet;
  const absent = columns.filter((column) => !column.available);
  return (
    <aside class="counter-columns" aria-label="Columns">
      <h2>
        Over {duration(duration_ns)} <span class="muted">tick a column to chart it</span>
      </h2>
      <ul>
        {columns
          .filter((column) => column.available)
          .map((column) => (
            <Entry key={column.name} column={column} {...props} />
          ))}
      </ul>
      {absent.length > 0 && <h2>Not available</h2>}
      {[...new Set(absent.map((column) => column.reason))].map((reason) => (
        <section key={reason}>
          <p>
            <Prose text={sentence(reason ?? "")} />
          </p>
          <p class="muted names">
            {absent
              .filter((column) => column.reason === reason)
              .map((column) => (
                <span key={column.name} title={describeColumn(column)}>
                  {column.name} <Remove address={props.address} name={column.name} />
                </span>
              ))}
          </p>
        </section>
      ))}
    </aside>
  );
}
