// The part of the address, and of a name, that says on which host and in which rank.
import type { Whereabouts } from "../api/rank_types";
import { type Address, currentAddress, go } from "./address";

/** The filters that choose processes. */
export const PROCESS_FILTERS = ["host", "rank", "process"];

/** Undefined unless the filter is of just one. */
export function chosenRank(address: Address): number | undefined {
  const text = address.all("rank").join();
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** For what sets ranks side by side: there, a single one is marked among the others. */
export function acrossRanks(address: Address): Address {
  return chosenRank(address) === undefined ? address : address.with({ rank: undefined });
}

/** Filters by a rank, or failing that a host. If that is the filter already, it is cleared. */
export function toggleFilter({ rank, host }: { rank?: number; host?: string }): void {
  const [name, value] = rank === undefined ? ["host", host] : ["rank", String(rank)];
  go({ [name]: currentAddress().all(name).join() === value ? undefined : value });
}

/** The value of a filter for one process or thread, whose id another host may have too. */
export function taskKey(id: number, { rank, host }: Whereabouts): string {
  const place = typeof rank === "number" ? `rank-${rank}` : host;
  return place ? `${place}:${id}` : String(id);
}

/** "rank 3 on alpha"; empty where there is nothing to tell. */
export function whereabouts({ rank, host }: Whereabouts): string {
  return [typeof rank === "number" && `rank ${rank}`, host && `on ${host}`]
    .filter(Boolean)
    .join(" ");
}

/** The same, to follow other words. */
export function andWhereabouts(task: Whereabouts): string {
  const words = whereabouts(task);
  return words && `${typeof task.rank === "number" ? "," : ""} ${words}`;
}
