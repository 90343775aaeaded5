// The one store: the page's state is the list of parameters in its address, so Back undoes.
import { useLayoutEffect, useState } from "preact/hooks";
import { type Pair, parameters } from "../api/client";
import { snapshot } from "../snapshot/manifest";

/** A value of undefined removes the parameter. */
export type Changes = Record<string, string | number | undefined>;

// Browsers refuse a page that rewrites its address at the rate of a held key.
const SETTLE_MS = 150;

export class Address {
  constructor(readonly pairs: readonly Pair[]) {}

  get(name: string): string | undefined {
    return this.pairs.findLast((pair) => pair[0] === name)?.[1];
  }

  all(name: string): string[] {
    return this.pairs.filter((pair) => pair[0] === name).map((pair) => pair[1]);
  }

  /** The value if it is one of the choices, or else the first of them. */
  choice<T extends string>(name: string, choices: readonly [T, ...T[]]): T {
    return choices.find((choice) => choice === this.get(name)) ?? choices[0];
  }

  only(names: readonly string[]): Pair[] {
    return this.pairs.filter((pair) => names.includes(pair[0]));
  }

  with(changes: Changes): Address {
    const pairs = this.pairs.filter((pair) => !Object.hasOwn(changes, pair[0]));
    for (const [name, value] of Object.entries(changes))
      if (value !== undefined) pairs.push([name, String(value)]);
    return new Address(pairs);
  }

  toString(): string {
    if (snapshot) return `#${parameters(this.pairs)}`;
    return this.pairs.length ? `?${parameters(this.pairs)}` : location.pathname;
  }
}

// Wherever a snapshot is opened from, it may change the fragment of its address.
const read = (): Address =>
  new Address([...new URLSearchParams(snapshot ? location.hash.slice(1) : location.search)]);

let current = read();
let listener: ((address: Address) => void) | undefined;
let unsettled: number | undefined;

// This takes a browser milliseconds, so it waits until the page has sent its requests.
function record(method: "pushState" | "replaceState"): void {
  const url = current.toString();
  queueMicrotask(() => {
    history[method](null, "", new URL(url, location.href));
  });
}

function settle(): void {
  if (unsettled !== undefined) record("replaceState");
  clearTimeout(unsettled);
  unsettled = undefined;
}

function publish(address: Address): void {
  current = address;
  listener?.(address);
}

addEventListener("popstate", () => {
  clearTimeout(unsettled);
  unsettled = undefined;
  publish(read());
});

export function currentAddress(): Address {
  return current;
}

/** With the query that a snapshot was exported with. That is for telling, and not for asking. */
export function withFixedQuery(address: Address): Address {
  return snapshot ? new Address([...snapshot.query, ...address.pairs]) : address;
}

/** Takes a step that Back undoes. */
export function go(change: Changes | Address): void {
  const next = change instanceof Address ? change : current.with(change);
  if (next.toString() === current.toString()) return;
  settle();
  publish(next);
  record("pushState");
}

/** Changes the current step: for what would flood the history, such as the selection. */
export function amend(changes: Changes): void {
  const isFirst = unsettled === undefined;
  clearTimeout(unsettled);
  unsettled = setTimeout(settle, SETTLE_MS);
  publish(current.with(changes));
  if (isFirst) record("replaceState");
}

/** For the root component. */
export function useAddress(): Address {
  const [address, setAddress] = useState(current);
  useLayoutEffect(() => {
    listener = setAddress;
  }, []);
  return address;
}

/** Leaves all that belongs to one recording behind. */
export function goToPage(changes: Changes): void {
  go(new Address(current.only(["theme", "names"])).with(changes));
}
