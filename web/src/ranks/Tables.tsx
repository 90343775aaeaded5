// Functions across the ranks, and the split of each source line.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { RankFunction, RankLine, RankReport } from "../api/rank_types";
import { type Address, amend } from "../state/address";
import { acrossRanks, chosenRank, toggleFilter } from "../state/ranks";
import { Card, limitOf } from "../summary/Card";
import { share } from "../ui/format";
import { LiveLink } from "../ui/LiveLink";
import { Segments } from "../ui/Menu";
import { EFFORTS, SplitBar, partsOf } from "./efforts";
import { CodeLink, amount, useRankReport } from "./parts";

const USUAL_ROWS = 12;
const MOST_FUNCTIONS = 4096;

function Range(props: { min: number; mean: number; max: number; whole: number }): JSX.Element {
  const percent = (value: number): string => `${(100 * value) / props.whole}%`;
  return (
    <span class="spread">
      <span style={{ left: percent(props.min), width: percent(props.max - props.min) }} />
      <i style={{ left: percent(props.mean) }} />
    </span>
  );
}

function FunctionRows(props: {
  report: RankReport<RankFunction>;
  cost: "self" | "total";
}): JSX.Element {
  const { report, cost } = props;
  const whole = Math.max(1, ...report.rows.map((row) => row[`${cost}_max`]));
  return (
    <tbody>
      {report.rows.map((row) => {
        const [min, mean, max] = [row[`${cost}_min`], row[`${cost}_mean`], row[`${cost}_max`]];
        const rank = row[`${cost}_max_rank`];
        return (
          <tr key={row.id}>
            <td>
              <CodeLink name={row.name} at={row} />
            </td>
            <td>
              <Range {...{ min, mean, max, whole }} />
            </td>
            <td class="number muted" title={`In rank ${row[`${cost}_min_rank`]}`}>
              {amount(min, report)}
            </td>
            <td class="number">{amount(mean, report)}</td>
            <td class="number">{amount(max, report)}</td>
            <td class="number">
              <LiveLink
                title="Narrow every view to this rank"
                onClick={() => {
                  toggleFilter({ rank });
                }}
              >
                {rank}
              </LiveLink>
            </td>
          </tr>
        );
      })}
    </tbody>
  );
}

function mostUneven(
  report: RankReport<RankFunction>,
  cost: "self" | "total",
  limit: number,
): RankReport<RankFunction> {
  const lead = (row: RankFunction): number => row[`${cost}_max`] - row[`${cost}_mean`];
  const rows = report.rows.filter((row) => row[`${cost}_max`]).sort((a, b) => lead(b) - lead(a));
  const hidden = Math.max(0, rows.length - limit);
  return {
    ...report,
    rows: rows.slice(0, limit),
    omitted: report.omitted + hidden,
    is_exhausted: report.is_exhausted && !hidden,
  };
}

export function FunctionsCard({ address }: { address: Address }): JSX.Element {
  const view = "rank-functions";
  const cost = address.choice("cost", ["self", "total"]);
  const all = useRankReport<RankReport<RankFunction>>(acrossRanks(address), view, MOST_FUNCTIONS);
  const limit = limitOf(address, view, USUAL_ROWS);
  const data = useMemo(
    () => all.data && mostUneven(all.data, cost, limit),
    [all.data, cost, limit],
  );
  const answer = { ...all, data };
  const choice = (
    <Segments
      label="Cost"
      choices={[
        ["self", "Self"],
        ["total", "Total"],
      ]}
      value={cost}
      onChange={(value) => {
        amend({ cost: value });
      }}
    />
  );
  const note = `across ${chosenRank(address) === undefined ? "the" : "all"} ranks, the most uneven first`;
  return (
    <Card view={view} title="Functions" note={note} lead={choice} answer={answer}>
      {() => (
        <table class="fixed">
          <thead>
            <tr>
              <th>Function</th>
              <th class="picture">Range and mean</th>
              {["Min", "Mean", "Max", "In rank"].map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          {answer.data && <FunctionRows report={answer.data} cost={cost} />}
        </table>
      )}
    </Card>
  );
}

function LineRows({ report }: { report: RankReport<RankLine> }): JSX.Element {
  const whole = Math.max(1, ...report.rows.map((row) => row.total));
  const describe = (row: RankLine): string =>
    EFFORTS.filter(({ key }) => row[key])
      .map(({ key, title }) => `${title}: ${amount(row[key], report)}`)
      .join("\n");
  return (
    <tbody>
      {report.rows.map((row, index) => (
        <tr key={index}>
          <td>
            <CodeLink name={row.name} at={row} isAtLine />
          </td>
          <td class="cut muted">{row.mpi_call}</td>
          <td title={describe(row)}>
            <SplitBar parts={partsOf(row)} whole={whole} />
          </td>
          <td class="number">{amount(row.total, report)}</td>
          <td class="number muted">{share(row.total, report.total)}</td>
        </tr>
      ))}
    </tbody>
  );
}

export function LinesCard({ address }: { address: Address }): JSX.Element {
  const view = "rank-lines";
  const limit = limitOf(address, view, USUAL_ROWS);
  const answer = useRankReport<RankReport<RankLine>>(address, view, limit);
  const rank = chosenRank(address);
  const note = rank === undefined ? "summed over the ranks" : `of rank ${rank}`;
  return (
    <Card view={view} title="Source lines" note={note} answer={answer}>
      {() => (
        <table class="fixed">
          <thead>
            <tr>
              <th>Line</th>
              <th class="call">Calls</th>
              <th class="picture">Split</th>
              <th class="number">Time</th>
              <th class="number">Share</th>
            </tr>
          </thead>
          {answer.data && <LineRows report={answer.data} />}
        </table>
      )}
    </Card>
  );
}
