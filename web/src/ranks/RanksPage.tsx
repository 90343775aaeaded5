// The first page of a parallel job, or of several hosts.
import type { JSX } from "preact";
import type { Overview } from "../api/types";
import type { Address } from "../state/address";
import { BalanceCard } from "./BalanceCard";
import { FunctionsCard, LinesCard } from "./Tables";
import { TimeCard } from "./TimeCard";

export function RanksPage(props: { address: Address; overview: Overview }): JSX.Element {
  const { address } = props;
  const hasRanks = props.overview.cluster.ranks.length > 0;
  return (
    <div class="summary ranks">
      {hasRanks && <BalanceCard address={address} />}
      <TimeCard {...props} />
      {hasRanks && <FunctionsCard address={address} />}
      {hasRanks && <LinesCard address={address} />}
    </div>
  );
}
