// More recordings than two: the trend, or with their sizes the growth, as a chart over a table.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Diff, DiffOverview } from "../api/diff_types";
import { useAnswer } from "../api/use_answer";
import { amend } from "../state/address";
import { selecting, selectionOf } from "../state/selection";
import { count } from "../ui/format";
import { useViewport } from "../ui/viewport";
import { type Compared, askCompared, openFunction, sizeValues } from "./address";
import { capitalised } from "./change";
import { Grid, sorted, sortingOf } from "./Grid";
import { SelectionBar, showMenuAt } from "./Selection";
import { elementName, linesOf, seriesColumns } from "./series";
import { SeriesChart } from "./SeriesChart";
import { Caches, Steps } from "./SeriesPanels";

const MOST_LINES = 200;

export function SeriesView(
  props: Compared & { facts: DiffOverview; diff: Diff; confidence: number },
): JSX.Element {
  const { subject, address, diff } = props;
  const viewport = useViewport();
  const search = address.get("search");
  const question = { ...sizeValues(subject), search, limit: MOST_LINES };
  const answer = useAnswer("diff-series", askCompared(props, question));
  const { data } = answer;
  const id = selectionOf(address)?.id;
  const lines = useMemo(() => (data ? linesOf(data, id) : []), [data, id]);
  const first = data?.points[0];
  const columns = seriesColumns(first, props.confidence, search);
  const sorting = sortingOf(address, "sort-series");
  const rows = [...lines.slice(0, 1), ...sorted(lines.slice(1), columns, sorting)];
  const index = rows.findIndex((line) => line.isSelected);
  const title = capitalised(diff.titles[diff.subject]);
  return (
    <>
      <div class="series">
        <section class="diff-pane" {...answer.status}>
          <header>
            <h2>{subject.sizes ? `${title} per ${elementName(first)}` : `${title} of a run`}</h2>
            <span class="muted cut">
              and the own cost of functions
              {subject.sizes
                ? ", where there are samples enough. Both axes are logarithmic"
                : ". Whiskers are intervals of the mean, widened for any drift and load"}
            </span>
          </header>
          <SeriesChart
            lines={lines.filter((line) => line.colour)}
            cacheBytes={props.facts.cache_bytes}
            confidence={props.confidence}
          />
        </section>
        {subject.sizes ? (
          <Caches
            subject={subject}
            cacheBytes={props.facts.cache_bytes}
            line={lines.find((line) => line.isSelected) ?? lines[0]}
          />
        ) : (
          <Steps diff={diff} />
        )}
      </div>
      <section class="diff-pane">
        <Grid
          label={subject.sizes ? "Growth" : "Trend"}
          {...{ viewport, answer, columns, sorting, rows }}
          selectedIndex={index < 0 ? undefined : index}
          hasKeys
          onSelect={({ target }) => {
            amend(selecting("heavy", target ? String(target.id) : ""));
          }}
          onOpen={({ target }) => {
            if (target) openFunction(props, target.id);
          }}
          onMenu={({ target }, event) => {
            if (!target) return;
            event.preventDefault();
            showMenuAt(event);
          }}
        />
      </section>
      <SelectionBar
        subject={subject}
        address={address}
        hint={`Select a function to draw it with its intervals.${
          data?.omitted ? ` ${count(data.omitted)} more are not listed: search for them.` : ""
        }`}
      />
    </>
  );
}
