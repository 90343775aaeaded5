// Adds a column. A formula enters the address only once the server has accepted it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type ApiError, asApiError, get } from "../api/client";
import { type Address, go } from "../state/address";
import { sentence } from "../ui/format";
import { Prose } from "../ui/Message";
import { askSheet, nameOf, withAll } from "./address";

function Mistake({ error }: { error: ApiError }): JSX.Element {
  const [before, after] = error.excerpt ?? [];
  const [spot = ""] = /^([\w.:-]+|.)/u.exec(after ?? "") ?? [];
  return (
    <div class="formula-mistake" role="alert">
      {after !== undefined && (
        <code>
          {before}
          <mark>{spot || " "}</mark>
          {after.slice(spot.length)}
        </code>
      )}
      <p>
        <Prose
          text={`${sentence(error.message.replace(/^formula: /, "").replace(/^./, (c) => c.toUpperCase()))} ${error.remedy ?? ""}`}
        />
      </p>
    </div>
  );
}

function withFormula(address: Address, definition: string): Address {
  const name = nameOf(definition);
  const old = address.all("formula");
  const formulas = old.some((own) => nameOf(own) === name)
    ? old.map((own) => (nameOf(own) === name ? definition : own))
    : [...old, definition];
  const charts = address.all("chart");
  const next = withAll(address, "formula", formulas);
  return charts.length ? withAll(next, "chart", [...new Set([...charts, name])]) : next;
}

export function FormulaBar({ address }: { address: Address }): JSX.Element {
  const [text, setText] = useState("");
  const [error, setError] = useState<ApiError | undefined>(undefined);
  const add = async (): Promise<void> => {
    const next = withFormula(address, text.trim());
    try {
      await get("counters", askSheet(next, { count: 0 }));
      setText("");
      go(next);
    } catch (refusal) {
      setError(asApiError(refusal));
    }
  };
  return (
    <form
      class="formula-bar"
      onSubmit={(event) => {
        event.preventDefault();
        void add();
      }}
    >
      <input
        aria-label="Formula"
        aria-invalid={!!error}
        placeholder="faults_per_s = page-faults / seconds"
        spellcheck={false}
        autocomplete="off"
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setError(undefined);
        }}
      />
      <button type="submit" disabled={!text.trim()}>
        Add column
      </button>
      {error && <Mistake error={error} />}
    </form>
  );
}
