// The route `expand`, for a snapshot.
import type { Expansion } from "../api/types";
import {
  type Call,
  type CallTree,
  type Top,
  descend,
  heaviestFirst,
  matcherOf,
  outermost,
} from "./calls";
import { OpenPaths, heaviest, parsePath, walk } from "./walk";

export type Question = Partial<Record<string, string>>;

const MOST_ROWS_OPENED = 2000;
const MOST_MATCHES_OPENED = 10;
const DEEPEST_OPENED = 5000;

/** An action changes `open`, and may move `path` to the row that is then of most interest. */
interface Browsing {
  tree: CallTree;
  question: Question;
  open: OpenPaths;
  path: number[];
}

/** Returns false if a limit kept it from opening all that it should. */
type Action = (browsing: Browsing) => boolean;

/** Where the top lists every function, an action needs one of them to start from. */
function startOf({ tree, question, path }: Browsing): Top | undefined {
  const top = tree.topOf(question.tree ?? "heavy");
  if (!path.length && question.tree !== "tree") {
    const matches = matcherOf(tree, question.search);
    const first = top.children.find(({ id }) => matches?.(id) ?? true);
    if (first) path.push(first.id);
  }
  return [top, ...descend(top, path)][path.length];
}

// Follows the heaviest child for as long as that outweighs its parent's own code.
const openHottest: Action = (browsing) => {
  const { open, path } = browsing;
  let branch = startOf(browsing);
  const start = path.length;
  for (let child; branch && (child = branch.children[0]); branch = child) {
    if ((child.total < branch.self && path.length > start) || path.length > DEEPEST_OPENED) break;
    path.push(child.id);
  }
  open.open(path.slice(0, -1));
  return path.length <= DEEPEST_OPENED;
};

const openAll: Action = (browsing) => {
  const top = startOf(browsing);
  if (!top) return true;
  const chosen = heaviest(top, MOST_ROWS_OPENED);
  const way = [browsing.open.open(browsing.path)];
  let isWhole = true;
  walk(top.children, (branch, depth) => {
    isWhole &&= chosen.has(branch);
    const [child] = chosen.has(branch) ? branch.children : [];
    if (child && !chosen.has(child)) isWhole = false;
    if (!child || !chosen.has(child)) return [];
    way[depth + 1] = way[depth]?.open([branch.id]) ?? browsing.open;
    return branch.children;
  });
  return isWhole;
};

function pathOf(call: Call): number[] {
  const path = [];
  for (let at: Call | undefined = call; at; at = at.parent) path.push(at.id);
  return path.reverse();
}

const openMatches: Action = (browsing) => {
  const { tree, question, open } = browsing;
  const matches = question.function
    ? (id: number) => id === Number(question.function)
    : matcherOf(tree, question.search);
  if (!matches || question.tree !== "tree") return true;
  const found = outermost(tree.calls.filter(({ id }) => matches(id))).sort(heaviestFirst);
  const paths = found.slice(0, MOST_MATCHES_OPENED).map(pathOf);
  for (const path of paths) open.open(path.slice(0, -1));
  browsing.path = paths[0] ?? browsing.path;
  return found.length === paths.length;
};

const ACTIONS: Partial<Record<string, Action>> = {
  open: ({ open, path }) => !!open.open(path),
  close({ open, path }) {
    open.close(path);
    return true;
  },
  hottest: openHottest,
  all: openAll,
  find: openMatches,
};

/** Until someone says otherwise, a tree shows its hottest path. */
export function openPathsOf(tree: CallTree, question: Question): OpenPaths {
  const open = OpenPaths.parse(question.open ?? "");
  if (question.open === undefined && question.tree === "tree")
    openHottest({ tree, question, open, path: [] });
  return open;
}

export function answerExpand(tree: CallTree, question: Question): Expansion {
  const open = openPathsOf(tree, question);
  const browsing = { tree, question, open, path: parsePath(question.path) };
  const isWhole = ACTIONS[question.action ?? "open"]?.(browsing);
  return { open: open.toString(), path: browsing.path.join("."), cut: !isWhole };
}
