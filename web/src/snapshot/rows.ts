// The route `rows`, for a snapshot.
import type { Cost, Func, Row, Rows } from "../api/types";
import { baseName } from "../ui/format";
import { type Branch, type CallTree, heaviestFirst, matcherOf } from "./calls";
import { type Question, openPathsOf } from "./expand";
import { type OpenPaths, parsePath, walk } from "./walk";

interface Item extends Cost {
  id: number;
  branch: Branch;
  parent?: Item;
  depth: number;
  hasChildren: boolean;
  /** Undefined while it is closed. */
  open?: OpenPaths;
}

function pairOf(
  tree: CallTree,
  kind: string,
  { id, parent }: Item,
): ReturnType<CallTree["pairOf"]> {
  if (!parent) return undefined;
  return kind === "heavy" ? tree.pairOf(parent.id, id) : tree.pairOf(id, parent.id);
}

const TEXTS: Partial<Record<string, (target: Func) => string>> = {
  name: (target) => target.name,
  module: (target) => target.module,
  file: (target) => baseName(target.file ?? ""),
};

/** Numbers fall and text rises. Rows that have neither come last, whichever way it goes. */
function keyOf(tree: CallTree, kind: string, order: string, item: Item): string | number | null {
  const target = tree.functionOf(item.id);
  const text = TEXTS[order]?.(target);
  if (text !== undefined) return text.toLowerCase();
  // A caller's row has one figure, which is its total.
  if (order === "total" || (order === "self" && item.parent && kind === "heavy")) return item.total;
  if (order === "self") return item.parent || kind === "tree" ? item.self : target.self;
  if (item.parent) return order === "calls" ? (pairOf(tree, kind, item)?.count ?? null) : null;
  return kind === "tree" ? null : (tree.furtherOf(item.id).figures?.[order] ?? null);
}

function sorted(tree: CallTree, question: Question, items: readonly Item[]): Item[] {
  const { tree: kind = "heavy", sort = "total" } = question;
  const sign = question.reversed === "1" ? -1 : 1;
  return items
    .map((item) => ({ item, key: keyOf(tree, kind, sort, item) }))
    .sort((a, b) => {
      if (a.key === b.key) return heaviestFirst(a.item, b.item);
      if (a.key === null || b.key === null) return a.key === null ? 1 : -1;
      return (a.key < b.key === (typeof a.key === "string") ? -1 : 1) * sign;
    })
    .map(({ item }) => item);
}

function listItems(tree: CallTree, question: Question): Item[] {
  const { tree: kind = "heavy" } = question;
  const matches = kind === "tree" ? undefined : matcherOf(tree, question.search);
  const itemOf = (branch: Branch, paths: OpenPaths, parent?: Item): Item => {
    const { id } = branch;
    // Under a recursive function stands its inner call, which has the rest of its self cost.
    const isWhole = !parent && (kind === "heavy" || (kind === "branches" && !paths.has(id)));
    const { self, total } = isWhole ? tree.functionOf(id) : branch;
    const hasChildren = isWhole && kind === "heavy" ? self > 0 : total > self;
    const open = hasChildren ? paths.get(id) : undefined;
    return {
      id,
      self,
      total,
      branch,
      parent,
      depth: parent ? parent.depth + 1 : 0,
      hasChildren,
      open,
    };
  };
  const levelOf = (branches: readonly Branch[], paths: OpenPaths, parent?: Item): Item[] =>
    sorted(
      tree,
      question,
      branches.map((branch) => itemOf(branch, paths, parent)),
    );
  const roots = tree.topOf(kind).children.filter(({ id }) => matches?.(id) ?? true);
  const items: Item[] = [];
  walk(levelOf(roots, openPathsOf(tree, question)), (item) => {
    items.push(item);
    return item.open ? levelOf(item.branch.children, item.open, item) : [];
  });
  return items;
}

// Scrolling asks for the same rows again.
const lastItems = new Map<string, { key: string; items: Item[] }>();

function itemsOf(tree: CallTree, question: Question): Item[] {
  const { metric, tree: kind = "heavy", sort, reversed, open, search } = question;
  const key = JSON.stringify([metric, sort, reversed, open, search]);
  const last = lastItems.get(kind);
  const items = last?.key === key ? last.items : listItems(tree, question);
  lastItems.set(kind, { key, items });
  return items;
}

function indexOf(items: readonly Item[], path: readonly number[]): number | undefined {
  let found: Item | undefined;
  let depth = 0;
  const index = items.findIndex((item) => {
    if (item.parent !== found || item.id !== path[depth]) return false;
    found = item;
    return ++depth === path.length;
  });
  return index < 0 ? undefined : index;
}

export function answerRows(tree: CallTree, question: Question): Rows {
  const { tree: kind = "heavy" } = question;
  const items = itemsOf(tree, question);
  const matches = matcherOf(tree, question.search);
  const first = Number(question.first);
  const ancestors = [];
  for (let item = items[first]?.parent; item; item = item.parent) ancestors.push(item.id);
  const rowOf = (item: Item): Row => {
    const { calls, ratios } = tree.furtherOf(item.id);
    const isWhole = !item.parent && kind !== "tree";
    return {
      ...tree.functionOf(item.id),
      self: item.self,
      total: item.total,
      calls: isWhole ? calls : pairOf(tree, kind, item)?.calls,
      ratios: isWhole && kind === "heavy" ? ratios : undefined,
      depth: item.depth,
      has_children: item.hasChildren,
      open: !!item.open,
      match: !!matches?.(item.id),
    };
  };
  return {
    ...tree.scale,
    ratios: kind === "heavy" ? tree.answer.ratios : undefined,
    count: items.length,
    first,
    index: indexOf(items, parsePath(question.path)),
    ancestors: ancestors.reverse(),
    rows: items.slice(first, first + Number(question.count)).map(rowOf),
  };
}
