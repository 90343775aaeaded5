// The part of the address that is QUERY, as `dogfish report` takes it.
import { type Pair, type Values, parameters } from "../api/client";
import type { Named, Overview } from "../api/types";
import { Address, currentAddress, go } from "./address";
import { usualMetric } from "./recording";

export interface Operator {
  parameter: string;
  /** What of a function it takes, if anything. */
  subject?: (target: Named) => string;
  /** The words before and after the subject: as a command, and as a chip. */
  command: [string, string];
  chip: string;
}

const byName = (target: Named): string => target.name;
const byLibrary = (target: Named): string => target.module;

export const OPERATORS = {
  focus: { parameter: "focus", subject: byName, command: ["Focus on", ""], chip: "Focus" },
  charge: {
    parameter: "charge",
    subject: byName,
    command: ["Charge", "to callers"],
    chip: "Charged",
  },
  chargeLibrary: {
    parameter: "charge-library",
    subject: byLibrary,
    command: ["Charge library", "to callers"],
    chip: "Library charged",
  },
  flattenLibrary: {
    parameter: "flatten-library",
    subject: byLibrary,
    command: ["Flatten library", "to entry points"],
    chip: "Flattened",
  },
  chargeNoDebug: {
    parameter: "charge-no-debug",
    command: ["Charge code without debug info", ""],
    chip: "Code without debug info charged",
  },
  chargeInterpreter: {
    parameter: "charge-interpreter",
    command: ["Charge the interpreter to scripts", ""],
    chip: "Interpreter charged",
  },
  collapseRecursion: {
    parameter: "collapse-recursion",
    command: ["Collapse recursion", ""],
    chip: "Recursion collapsed",
  },
} satisfies Record<string, Operator>;

export const MINING = Object.values(OPERATORS).map((operator) => operator.parameter);
/** What all of it applies to. */
export const SUBJECT = ["file", "heap"];
export const FILTERS = [
  "host",
  "rank",
  "process",
  "thread",
  "cpu",
  "kind",
  "zone",
  "no-zone",
  "run",
  "frame",
  "from",
  "to",
];

/** The parameters of a request about the address's recording, with the named parts of QUERY. */
export function ask(
  address: Address,
  values: Values = {},
  names: readonly string[] = [...FILTERS, ...MINING],
): string {
  // A kind chooses a metric that has it.
  const metric = address.get("metric") ?? (address.get("kind") ? undefined : usualMetric());
  return parameters([...address.only(SUBJECT), ...address.only(names)], { metric, ...values });
}

// Data mining reshapes the trees, so paths in them lead nowhere afterwards.
function goToQuery(pairs: readonly Pair[], isReshaped: boolean): void {
  const address = new Address(pairs);
  const paths = [
    "open-heavy",
    "open-tree",
    "open-branches",
    "select",
    "zoom-flame",
    "zoom-inverted",
  ];
  go(
    isReshaped ? address.with(Object.fromEntries(paths.map((name) => [name, undefined]))) : address,
  );
}

export function mine(operator: Operator, target?: Named): void {
  const { pairs } = currentAddress();
  const subject = operator.subject ? target && operator.subject(target) : "";
  const last = currentAddress().only(MINING).at(-1);
  if (subject === undefined || (operator.subject && !subject)) return;
  if (last?.[0] !== operator.parameter || last[1] !== subject)
    goToQuery([...pairs, [operator.parameter, subject]], true);
}

export function removeFromQuery(removed: readonly Pair[]): void {
  goToQuery(
    currentAddress().pairs.filter((pair) => !removed.includes(pair)),
    removed.some((pair) => MINING.includes(pair[0])),
  );
}

export interface Span {
  startNs: number;
  endNs: number;
}

const UNITS_NS: Record<string, number> = { "": 1e9, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

function parseTime(text: string | undefined): number | undefined {
  const [, number, unit] = /^([\d.]+)(ms|s|m|h|)$/.exec(text ?? "") ?? [];
  const timeNs = Number(number) * (UNITS_NS[unit ?? ""] ?? NaN);
  return Number.isFinite(timeNs) ? timeNs : undefined;
}

export function timeText(timeNs: number): string {
  return (timeNs / 1e9).toFixed(6).replace(/\.?0+$/, "");
}

/** The span between two parameters, or undefined if neither is there. */
export function spanOf(
  address: Address,
  from: string,
  to: string,
  wholeNs: number,
): Span | undefined {
  const [startNs, endNs] = [parseTime(address.get(from)), parseTime(address.get(to))];
  if (startNs === undefined && endNs === undefined) return undefined;
  return { startNs: startNs ?? 0, endNs: endNs ?? wholeNs };
}

/** The pauses between samplings, and one that lasted to the end. */
export function pausesOf({ info, pauses }: Overview): Span[] {
  const spans = pauses.map((pause) => ({ startNs: pause.start_ns, endNs: pause.end_ns }));
  const listedNs = spans.reduce((sum, span) => sum + span.endNs - span.startNs, 0);
  const restNs = info.elapsed_ns - info.recorded_ns - listedNs;
  return restNs > 1e8
    ? [...spans, { startNs: info.elapsed_ns - restNs, endNs: info.elapsed_ns }]
    : spans;
}
