// Which view shows, and what is selected in it. A path is function ids from the top down: "2.5.9".
import { type Values, asApiError, get } from "../api/client";
import type { Site } from "../api/trace_types";
import type { TreeKind } from "../api/types";
import { isLive } from "../snapshot/manifest";
import { showError, showToast } from "../ui/Toasts";
import { type Address, type Changes, currentAddress, go } from "./address";
import { ask } from "./query";
import { isMarker } from "./recording";

export interface View {
  name: string;
  title: string;
  help: string;
  kinds: readonly [TreeKind, ...TreeKind[]];
  isFlame?: boolean;
}

export const VIEWS: readonly [View, ...View[]] = [
  {
    name: "heavy",
    title: "Heavy",
    help: "Functions by their own cost, and their callers",
    kinds: ["heavy"],
  },
  { name: "tree", title: "Tree", help: "Calls from the roots down", kinds: ["tree"] },
  { name: "both", title: "Both", help: "Heavy and tree at once", kinds: ["heavy", "tree"] },
  {
    name: "flame",
    title: "Flame",
    help: "The tree as a flame graph",
    kinds: ["tree"],
    isFlame: true,
  },
  {
    name: "inverted",
    title: "Inverted",
    help: "The flame graph from the hot functions to their callers",
    kinds: ["heavy"],
    isFlame: true,
  },
  {
    name: "branches",
    title: "Branches",
    help: "Each function as a root, with all that it calls",
    kinds: ["branches"],
  },
];

export function viewOf(address: Address): View {
  return VIEWS.find((view) => view.name === address.get("view")) ?? VIEWS[0];
}

export interface Selection {
  kind: string;
  path: string;
  id: number;
}

export function selectionOf(address: Address): Selection | undefined {
  const [, kind, path, id] = /^(\w+)-((?:\d+\.)*(\d+))$/.exec(address.get("select") ?? "") ?? [];
  return kind && path ? { kind, path, id: Number(id) } : undefined;
}

export function selecting(kind: TreeKind, path: string): Changes {
  return { select: path ? `${kind}-${path}` : undefined };
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("."), 0));
}

export type Action = "open" | "close" | "hottest" | "all" | "find";

async function expansion(
  kind: TreeKind,
  action: Action,
  values: Values,
  address = currentAddress(),
): Promise<Changes> {
  const open = address.get(`open-${kind}`);
  const search = address.get("search");
  const answer = await get("expand", ask(address, { tree: kind, action, open, search, ...values }));
  if (answer.cut && action !== "find") showToast("Opened as much as fits, heaviest first.");
  return { [`open-${kind}`]: answer.open, ...selecting(kind, answer.path) };
}

let queue = Promise.resolve();

/** Each step starts from the address that the one before it left, however fast they are asked. */
function inTurn(step: () => Promise<Changes>): void {
  queue = queue.then(step).then(go, (error: unknown) => {
    showError(asApiError(error));
  });
}

export function expand(kind: TreeKind, action: Action, path: string): void {
  inTurn(() => expansion(kind, action, { path }));
}

async function revealing(kind: TreeKind, id: number): Promise<Changes> {
  return kind === "tree" ? expansion(kind, "find", { function: id }) : selecting(kind, String(id));
}

/** Selects a function where it weighs the most, in the current view or in another. */
export function reveal(id: number, view = viewOf(currentAddress()), kind = view.kinds[0]): void {
  const leaving = {
    view: view.name,
    code: undefined,
    at: undefined,
    [`zoom-${view.name}`]: undefined,
  };
  inTurn(async () => ({ ...(await revealing(kind, id)), ...leaving }));
}

/** The same in the tree. `weighing` changes the query so that the function has weight. */
export function revealInTree(id: number, weighing: Changes): void {
  inTurn(async () => ({
    ...(await expansion("tree", "find", { function: id }, currentAddress().with(weighing))),
    ...weighing,
    view: "tree",
  }));
}

/** Goes to another view, and takes the selection along. */
export function showView(view: View): void {
  const selection = selectionOf(currentAddress());
  const kind = view.kinds.find((own) => own === selection?.kind);
  const changes = { view: view.name, code: undefined, at: undefined };
  if (selection && !kind) reveal(selection.id, view);
  else if (!selection || !kind || view.isFlame || !parentOf(selection.path)) go(changes);
  else
    inTurn(async () => ({
      ...(await expansion(kind, "open", { path: parentOf(selection.path) })),
      ...selecting(kind, selection.path),
      ...changes,
    }));
}

export function showCode(id: number, at?: string): void {
  if (isMarker(id)) showToast("This is no code: it says what a thread was doing. See its callers.");
  else go({ code: id, at });
}

/** Opens the code at a line. `weighing` changes the query so that the line has a cost. */
export function showSite(site: Site, weighing: Changes): void {
  const at = site.at_line ? `line-${site.at_line}` : undefined;
  go({ code: site.id, at, ...(isLive ? weighing : { metric: weighing.metric }) });
}
