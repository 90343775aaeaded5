// A snapshot's merged call tree, opened one branch at a time as src/query/tree.c does.
import type { Cost, Func, Notice, Ratio, Row, Scale } from "../api/types";
import { holdsText } from "../ui/names";

export type Summed = Func & Cost;

/** A function’s further columns. */
interface Further extends Pick<Row, "calls" | "ratios"> {
  /** What it is sorted by, in each order that is no cost and no text. */
  figures?: Partial<Record<string, number | null>>;
}

/** The calls from one function to another. */
export interface CallPair extends Pick<Row, "calls"> {
  id: number;
  caller: number;
  count: number;
}

/** As src/server/snapshot/calls.c writes it. */
export interface Calls extends Scale {
  ratios: Ratio[];
  functions: (Summed & { further?: Further })[];
  pairs: CallPair[];
  tree: Record<"rises" | "ids" | "self" | "left_out", number[]>;
  notices: Notice[];
}

/** Stands for the calls that the file had no room for. */
export const LEFT_OUT: Summed = {
  id: 999999999,
  name: "[left out]",
  module: "",
  kernel: false,
  file: null,
  line: 0,
  self: 0,
  total: 0,
};

export interface Call extends Cost {
  id: number;
  /** Undefined for a root. */
  parent?: Call;
  /** Its place in depth-first order, and the place after all that it leads to. */
  index: number;
  end: number;
}

/** The calls that share one path of functions. Going to callers, `self` is the part that ends here. */
export class Branch implements Cost {
  self = 0;
  total = 0;
  private members: [call: Call, weight: number][] = [];
  private opened?: Branch[];

  constructor(
    readonly id: number,
    private readonly tree: CallTree,
    private readonly goesToCallers: boolean,
  ) {}

  add(call: Call, weight: number): void {
    this.self += this.goesToCallers ? (call.parent ? 0 : weight) : call.self;
    this.total += weight;
    const last = this.members.at(-1);
    if (last?.[0] === call) last[1] += weight;
    else this.members.push([call, weight]);
  }

  /** Heaviest first. */
  get children(): readonly Branch[] {
    if (this.opened) return this.opened;
    const children = new Map<number, Branch>();
    const childFor = (id: number): Branch => {
      const child = children.get(id) ?? new Branch(id, this.tree, this.goesToCallers);
      children.set(id, child);
      return child;
    };
    let lacking = this.total;
    for (const [call, weight] of this.members) {
      lacking -= weight;
      if (!this.goesToCallers)
        for (const callee of this.tree.calleesOf(call))
          childFor(callee.id).add(callee, callee.total);
      else if (call.parent) childFor(call.parent.id).add(call.parent, weight);
    }
    if (this.tree.isCut && lacking > 0 && this.id !== LEFT_OUT.id) {
      childFor(LEFT_OUT.id).total += lacking;
      childFor(LEFT_OUT.id).self += lacking;
    }
    this.members = [];
    return (this.opened = [...children.values()].sort(heaviestFirst));
  }
}

export const heaviestFirst = (a: Cost & { id: number }, b: Cost & { id: number }): number =>
  b.total - a.total || a.id - b.id;

/** What a path starts from. */
export type Top = Pick<Branch, "children" | "self" | "total">;

function listCalls({ rises, ids, self, left_out: leftOut }: Calls["tree"]): Call[] {
  const calls: Call[] = [];
  const way: (Call | undefined)[] = [];
  const add = (id: number, weight: number): Call => {
    const index = calls.length;
    const call = { id, parent: way.at(-1), self: weight, total: weight, index, end: index + 1 };
    calls.push(call);
    return call;
  };
  rises.forEach((rise, row) => {
    way.length -= rise;
    // The first row stands above all roots.
    way.push(row ? add(ids[row] ?? 0, self[row] ?? 0) : undefined);
    if (leftOut[row]) add(LEFT_OUT.id, leftOut[row]);
  });
  // The tests also run this under Node.js 18, which has no toReversed.
  for (const { parent, total, end } of [...calls].reverse()) {
    if (!parent) continue;
    parent.total += total;
    parent.end = Math.max(parent.end, end);
  }
  return calls;
}

export class CallTree {
  readonly scale: Scale;
  readonly calls: readonly Call[];
  readonly isCut: boolean;
  private readonly functions = new Map<number, Summed>();
  private readonly furthers = new Map<number, Further | undefined>();
  private readonly callsByFunction = new Map<number, Call[]>();
  private readonly pairs: Map<string, CallPair>;
  private readonly tops = new Map<string, Top>();

  constructor(readonly answer: Calls) {
    const { metric, ns_per_unit, unit, estimated, total } = answer;
    this.scale = { metric, ns_per_unit, unit, estimated, total };
    this.calls = listCalls(answer.tree);
    const cut = answer.tree.left_out.reduce((sum, weight) => sum + weight, 0);
    this.isCut = cut > 0;
    this.pairs = new Map(answer.pairs.map((pair) => [`${pair.id} ${pair.caller}`, pair]));
    const leftOut = { ...LEFT_OUT, self: cut, total: cut, further: undefined };
    for (const { further, ...target } of [...answer.functions, leftOut]) {
      this.functions.set(target.id, target);
      this.furthers.set(target.id, further);
      this.callsByFunction.set(target.id, []);
    }
    for (const call of this.calls) this.callsByFunction.get(call.id)?.push(call);
  }

  /** Undefined for a function that has no weight. */
  find(id: number): Summed | undefined {
    return this.functions.get(id);
  }

  functionOf(id: number): Summed {
    return this.find(id) ?? LEFT_OUT;
  }

  furtherOf(id: number): Further {
    return this.furthers.get(id) ?? {};
  }

  pairOf(id: number, caller: number): CallPair | undefined {
    return this.pairs.get(`${id} ${caller}`);
  }

  callsOf(id: number): readonly Call[] {
    return this.callsByFunction.get(id) ?? [];
  }

  *calleesOf(call: Pick<Call, "index" | "end">): Generator<Call> {
    let callee = this.calls[call.index + 1];
    for (; callee && callee.index < call.end; callee = this.calls[callee.end]) yield callee;
  }

  /** In "heavy" a function leads to the callers of its self weight; in "branches" to its callees. */
  topOf(kind: string): Top {
    const top = this.tops.get(kind) ?? {
      self: 0,
      total: this.scale.total,
      children: (kind === "tree" ? this.listRoots() : this.listFunctions(kind === "heavy")).sort(
        heaviestFirst,
      ),
    };
    this.tops.set(kind, top);
    return top;
  }

  private listRoots(): Branch[] {
    return [...this.calleesOf({ index: -1, end: this.calls.length })].map((call) => {
      const root = new Branch(call.id, this, false);
      root.add(call, call.total);
      return root;
    });
  }

  private listFunctions(goesToCallers: boolean): Branch[] {
    return this.answer.functions.map((target) => {
      const root = new Branch(target.id, this, goesToCallers);
      const calls = this.callsOf(target.id);
      for (const call of goesToCallers ? calls : outermost(calls)) {
        const weight = goesToCallers ? call.self : call.total;
        if (weight) root.add(call, weight);
      }
      // It is more than that of the calls where some are left out.
      root.total = goesToCallers ? target.self : target.total;
      return root;
    });
  }
}

/** Those that no other of them leads to. They must be in depth-first order. */
export function outermost(calls: readonly Call[]): Call[] {
  let end = 0;
  return calls.filter((call) => call.index >= end && (end = call.end));
}

export const totalOf = (parts: readonly Cost[]): number =>
  parts.reduce((sum, part) => sum + part.total, 0);

/** The branches along a path, as far as it leads. */
export function descend(top: Top, path: readonly number[]): Branch[] {
  const way: Branch[] = [];
  for (const id of path) {
    const child = (way.at(-1) ?? top).children.find((branch) => branch.id === id);
    if (!child?.total) break;
    way.push(child);
  }
  return way;
}

/** Whether a function's name holds the text; undefined without one. */
export function matcherOf(tree: CallTree, search?: string): ((id: number) => boolean) | undefined {
  if (!search) return undefined;
  const found = tree.answer.functions.filter(({ name }) => holdsText(name, search));
  const ids = new Set(found.map(({ id }) => id));
  return (id) => ids.has(id);
}
