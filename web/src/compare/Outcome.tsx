// The answer of a comparison: in words, and the totals with their intervals.
import type { JSX } from "preact";
import type { Diff, DiffSubject, NamedChange } from "../api/diff_types";
import { folded, spelled } from "../ui/names";
import {
  MEANINGS,
  bounds,
  capitalised,
  intervalTitle,
  isExact,
  isSure,
  percent,
  values,
} from "./change";
import { VerdictBadge } from "./parts";

const NAME_LENGTH = 60;

function Total({ diff, change }: { diff: Diff; change: NamedChange<DiffSubject> }): JSX.Element {
  return (
    <div class="total" title={MEANINGS[change.verdict]}>
      <p>
        <span class="muted">{capitalised(diff.titles[change.name])}</span>
        {values(change.before, change.after, change)}
      </p>
      <p>
        <b class="gist" data-verdict={change.verdict}>
          {change.percent === null ? "new" : percent(change.percent)}
        </b>
        <VerdictBadge change={change} />
      </p>

      <p class="muted">
        {!isExact(change) && `${intervalTitle(diff.confidence)} `}
        {bounds(change, change.unit)}
      </p>
    </div>
  );
}

/** What the words speak of, in their order. */
function totalsOf({ overall, subject }: Diff): NamedChange<DiffSubject>[] {
  const named = (name: DiffSubject): NamedChange<DiffSubject>[] =>
    overall.filter((change) => change.name === name);
  const [cpu] = named("cpu");
  if (subject !== "elapsed" || !cpu)
    return [...named(subject), ...named(subject === "total" ? "elapsed" : "total")];
  return [...named(subject), cpu].sort(
    (a, b) => Number(isSure(b.verdict)) - Number(isSure(a.verdict)),
  );
}

/** With true minus signs, and no break between a number and its unit or around an arrow. */
const typeset = (text: string): string =>
  text
    .replace(/(?<=[ (])-(?=\d)/g, "−")
    .replace(/(?<=\d) (?=(?:[nµm]?s|[kKMGT]?i?B)\b)| (?=→)|(?<=→) /g, "\u00a0");

/** Across sizes, the change from first to last tells nothing. */
export function Outcome({ diff, hasSizes }: { diff: Diff; hasSizes: boolean }): JSX.Element {
  const totals = totalsOf(diff);
  return (
    <div class="outcome">
      {!hasSizes && totals.map((change) => <Total key={change.name} diff={diff} change={change} />)}
      <p class="words">
        {diff.headline.map((part, index) =>
          index % 2 ? (
            <b title={part}>{folded(spelled(part), (text) => text.length <= NAME_LENGTH)}</b>
          ) : (
            typeset(part)
          ),
        )}
      </p>
    </div>
  );
}
