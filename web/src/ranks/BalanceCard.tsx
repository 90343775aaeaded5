// Whether the ranks share the work evenly, in words and as a column for each.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Balance, RankReport, RankRow } from "../api/rank_types";
import type { Notice } from "../api/types";
import { isLive } from "../snapshot/manifest";
import type { Address } from "../state/address";
import { acrossRanks, chosenRank, toggleFilter } from "../state/ranks";
import { classes, count, duration, sentence } from "../ui/format";
import { Prose } from "../ui/Message";
import { sum } from "../ui/numbers";
import type { Point } from "../ui/Popover";
import { roundStep } from "../ui/ticks";
import { Tooltip } from "../ui/Tooltip";
import { EFFORTS, EffortKeys, colourOf, partsOf } from "./efforts";
import { CodeLink, amount, useRankReport } from "./parts";

const MOST_RANKS = 4096;
const MOST_WITH_GAPS = 100;
const MOST_LABELS = 16;

type Ranks = RankReport<RankRow> & { balance?: Balance; notices: Notice[] };

/** One path for each effort, however many ranks there are. A column is 1 wide, and the top is 0. */
function pathOf(rows: readonly RankRow[], effort: number, most: number): string {
  const gap = rows.length > MOST_WITH_GAPS ? 0 : 0.12;
  const columns = rows.map((row, x) => {
    const parts = partsOf(row);
    const foot = 1 - sum(parts.slice(0, effort)) / most;
    return `M${x + gap},${foot}v${-(parts[effort] ?? 0) / most}h${1 - 2 * gap}V${foot}z`;
  });
  return columns.join("");
}

function Columns({ report, chosen }: { report: Ranks; chosen?: number }): JSX.Element {
  const rows = report.rows.toSorted((a, b) => a.rank - b.rank);
  const [hover, setHover] = useState<{ at: Point; row?: RankRow } | undefined>(undefined);
  const most = Math.max(1, ...rows.map((row) => row.total));
  const mean = sum(rows.map((row) => row.compute)) / rows.length;
  const step = roundStep(rows.length / MOST_LABELS);
  const marked = rows.flatMap((row, x) => (row.is_straggler || row.rank === chosen ? [x] : []));
  const isClear = (x: number): boolean => marked.every((other) => Math.abs(other - x) >= step);
  const rowAt = (event: MouseEvent & { currentTarget: Element }): RankRow | undefined => {
    const box = event.currentTarget.getBoundingClientRect();
    return rows[Math.floor(((event.x - box.left) / box.width) * rows.length)];
  };
  const label = (row: RankRow, x: number): JSX.Element | false =>
    (marked.includes(x) || (x % step === 0 && isClear(x))) && (
      <span
        key={row.rank}
        class={classes("rank", { straggler: row.is_straggler, chosen: row.rank === chosen })}
        style={{ left: `${(100 * (x + 0.5)) / rows.length}%` }}
      >
        {row.rank}
      </span>
    );
  return (
    <figure class="rank-columns">
      <div class="scale muted">
        <span>{amount(most, report)}</span>
        <span>rank</span>
      </div>
      <div class="columns" style={{ maxWidth: `${rows.length * 120}px` }}>
        <svg
          viewBox={`0 0 ${rows.length} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label="The split of each rank's time"
          class={isLive ? "pointing" : ""}
          onPointerMove={(event) => {
            setHover({ at: { x: event.x, y: event.y }, row: rowAt(event) });
          }}
          onPointerLeave={() => {
            setHover(undefined);
          }}
          onClick={(event) => {
            const row = rowAt(event);
            if (row && isLive) toggleFilter(row);
          }}
        >
          {EFFORTS.map(({ key }, effort) => (
            <path key={key} d={pathOf(rows, effort, most)} style={{ fill: colourOf(key) }} />
          ))}
        </svg>
        <div class="mean" style={{ "--share": mean / most }}>
          <span>mean compute</span>
        </div>
        {rows.map(label)}
      </div>
      {hover?.row && (
        <Tooltip at={hover.at}>
          <b>Rank {hover.row.rank}</b> on {hover.row.host}
          <EffortKeys parts={partsOf(hover.row)} describe={(part) => amount(part, report)} />
        </Tooltip>
      )}
    </figure>
  );
}

function Verdict({ balance }: { balance: Balance }): JSX.Element {
  const { straggler, ratio, saved_ns: savedNs } = balance;
  // The heading and the figures have these parts.
  const message = balance.message
    ?.replace(/^Rank \d+ (on \S+ )?is the straggler: it /, "It ")
    .replace(/ Even shares would save at most .*/, "");
  return (
    <div class="rank-verdict">
      <h2>
        {straggler === null
          ? "Balance"
          : `Rank ${straggler} on ${balance.host ?? ""} is the straggler`}
      </h2>
      <p>
        <Prose text={message ?? "There are too few ranks or samples here to judge it."} />
      </p>
      {straggler !== null && (
        <dl>
          {ratio !== null && (
            <div>
              <dt>Compute against the mean</dt>
              <dd>{ratio.toFixed(2)}×</dd>
            </div>
          )}
          {!!savedNs && (
            <div>
              <dt>Even shares save at most</dt>
              <dd>{duration(savedNs)}</dd>
            </div>
          )}
          {balance.function !== null && (
            <div>
              <dt>Largest excess in</dt>
              <dd>
                <CodeLink name={balance.function} at={balance} isAtLine />
              </dd>
            </div>
          )}
        </dl>
      )}
    </div>
  );
}

export function BalanceCard({ address }: { address: Address }): JSX.Element {
  const { data, error, status } = useRankReport<Ranks>(acrossRanks(address), "ranks", MOST_RANKS);
  return (
    <section class="tile tile-balance" aria-label="Balance" {...status}>
      {error && (
        <p class="muted">
          <Prose text={`${sentence(error.message)} ${error.remedy ?? ""}`} />
        </p>
      )}
      {data?.balance && <Verdict balance={data.balance} />}
      {!!data?.rows.length && (
        <div>
          <Columns report={data} chosen={chosenRank(address)} />
          {data.omitted > 0 && <p class="muted">{count(data.omitted)} more ranks are not drawn.</p>}
        </div>
      )}
      <p class="basis muted">
        {data?.notices
          .filter(({ id }) => id.startsWith("split-"))
          .map(({ id, message, remedy }) => (
            <Prose key={id} text={`${message} ${remedy ?? ""} `} />
          ))}
      </p>
    </section>
  );
}
