// The routes `flame` and `neighbours`, and the matches of `totals`, for a snapshot.
import { LeftOut } from "../api/client";
import type { Flame, NeighbourList, Neighbours, Totals } from "../api/types";
import {
  type Branch,
  type Call,
  type CallTree,
  LEFT_OUT,
  descend,
  heaviestFirst,
  matcherOf,
  outermost,
  totalOf,
} from "./calls";
import type { Question } from "./expand";
import { heaviest, parsePath, walk } from "./walk";

const MOST_BOXES = 30000;
const MOST_NEIGHBOURS = 100;

export function answerFlame(tree: CallTree, question: Question): Flame {
  const top = tree.topOf(question.tree ?? "tree");
  const way = descend(top, parsePath(question.path));
  const root = way.at(-1) ?? top;
  const chosen = heaviest(root, MOST_BOXES, Math.ceil(root.total / Number(question.width)) || 1);
  const boxOf = ({ id, self, total }: Branch, depth: number): Flame["boxes"][number] => [
    depth,
    id,
    self,
    total,
  ];
  const boxes = way.map(boxOf);
  walk(root.children, (branch, depth) => {
    if (!chosen.has(branch)) return [];
    boxes.push(boxOf(branch, way.length + depth));
    return branch.children;
  });
  const matches = matcherOf(tree, question.search);
  const functions = [...new Set(boxes.map(([, id]) => id))].map((id) => ({
    ...tree.functionOf(id),
    match: !!matches?.(id),
  }));
  return { ...tree.scale, root_depth: way.length, functions, boxes };
}

/** Groups calls by a function, and adds the weight of those that the file lacks. */
function listOf(
  tree: CallTree,
  calls: readonly Call[],
  idOf: (call: Call) => number | undefined,
  lacking: number,
): NeighbourList {
  const groups = new Map<number, Call[]>(lacking > 0 ? [[LEFT_OUT.id, []]] : []);
  for (const call of calls) {
    const id = idOf(call);
    if (id !== undefined && !groups.get(id)?.push(call)) groups.set(id, [call]);
  }
  const rows = [...groups].map(([id, group]) => ({
    ...tree.functionOf(id),
    self: group.reduce((sum, call) => sum + call.self, 0),
    total: totalOf(outermost(group)) + (id === LEFT_OUT.id ? lacking : 0),
  }));
  return { count: rows.length, rows: rows.sort(heaviestFirst).slice(0, MOST_NEIGHBOURS) };
}

export function answerNeighbours(tree: CallTree, question: Question): Neighbours {
  const target = tree.find(Number(question.function));
  if (!target) throw new LeftOut("the selected function has no cost by this metric");
  const calls = tree.callsOf(target.id);
  const callees = tree.calls.filter((call) => call.parent?.id === target.id);
  const lacking = tree.isCut ? target.total - totalOf(outermost(calls)) : 0;
  const lackingSelf = tree.isCut ? calls.reduce((rest, call) => rest - call.self, target.self) : 0;
  return {
    ...tree.scale,
    function: target,
    callers: listOf(tree, calls, (call) => call.parent?.id, lacking),
    callees: listOf(tree, callees, (call) => call.id, Math.max(0, lacking - lackingSelf)),
  };
}

export function matchesOf(tree: CallTree, search?: string): Totals["matches"] {
  const matches = matcherOf(tree, search);
  if (!matches) return undefined;
  const functions = tree.answer.functions.filter(({ id }) => matches(id));
  const held = totalOf(outermost(tree.calls.filter(({ id }) => matches(id))));
  const total = functions.reduce((most, target) => Math.max(most, target.total), held);
  return { functions: functions.length, total, is_least: tree.isCut && functions.length > 1 };
}
