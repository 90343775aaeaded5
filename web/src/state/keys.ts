// Every key of the page, from which the help and the menus' hints are made too.
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../ui/numbers";

export const KEYS = {
  Everywhere: {
    help: [["?"], "This help"],
    view: [["1", "2", "3", "4", "5", "6", "7", "8", "9"], "Switch view"],
    search: [["/"], "Search functions or events"],
    process: [["p"], "Choose a process"],
    thread: [["t"], "Choose a thread"],
    cpu: [["u"], "Choose a CPU"],
    metric: [["m"], "Choose the metric"],
    heap: [["H"], "Choose the heap"],
    activity: [["a"], "Go to the activity strip"],
    advice: [["!"], "Show or hide the advice"],
    sidebar: [["i"], "Show or hide the side panel"],
    recordings: [["o"], "Open another recording"],
    compare: [["C"], "Compare with another recording"],
    fullNames: [["F"], "Short or full C++ names"],
    theme: [["T"], "Light or dark"],
    leave: [["Escape"], "Leave the code, a zoom or a search"],
  },
  "Tables and flame graphs": {
    vertical: [["ArrowUp", "ArrowDown", "k", "j"], "Move the selection"],
    horizontal: [["ArrowLeft", "ArrowRight"], "Close or open a row; move sideways"],
    page: [["PageUp", "PageDown", "Home", "End"], "Move far"],
    hottest: [["h"], "Open the hottest path"],
    subtree: [["*", "e"], "Open the whole subtree"],
    collapse: [["-"], "Close everything"],
    zoom: [[" "], "Zoom the flame graph to the selection"],
    code: [["Enter"], "Open the code; follow a call or jump"],
    menu: [[".", "ContextMenu"], "The menu of the selection"],
  },
  "Data mining": {
    focus: [["f"], "Focus on the function"],
    charge: [["c"], "Charge the function to its callers"],
    chargeLibrary: [["l"], "Charge its library to callers"],
    flattenLibrary: [["L"], "Flatten its library"],
    chargeNoDebug: [["d"], "Charge code without debug info"],
    chargeInterpreter: [["I"], "Charge the interpreter to scripts"],
    collapseRecursion: [["r"], "Collapse recursion"],
    unmine: [["Backspace"], "Remove the last chip"],
  },
  "Code browser": {
    hotSpot: [["n", "N"], "Next or previous hot spot"],
    panes: [["s"], "Source, assembly or both"],
    edit: [["E"], "Edit the line"],
  },
  "Timeline, trace and allocations": {
    pan: [["ArrowLeft", "ArrowRight", "a", "d"], "Pan"],
    zoomWindow: [["w", "s", "+", "-"], "Zoom in or out"],
    wholeRun: [["0"], "Show the whole run"],
    nextEvent: [["n", "N"], "Next or previous event in the row, or allocation"],
    fitEvent: [["z"], "Zoom to the event"],
    rows: [["b"], "Rows by thread or by CPU"],
    colouring: [["c"], "Choose what colours mean"],
    takeRange: [["R"], "Use the window as the time range"],
    toTimeline: [["Enter"], "Show the event on the timeline"],
  },
  Comparison: {
    widths: [["w"], "Widths of before, after or the larger"],
    openBefore: [["b"], "Open the code as it was before"],
  },
  Frames: {
    nextFrame: [["[", "]"], "Previous or next frame"],
    slowestFrame: [["S"], "The slowest frame"],
  },
  "In the activity strip": {
    slide: [["ArrowLeft", "ArrowRight"], "Move the range; with Shift, resize it"],
    zoomTime: [["z"], "Zoom to the range, or out again"],
  },
} as const;

type KeysOf<T> = T extends unknown ? keyof T : never;
export type Command = KeysOf<(typeof KEYS)[keyof typeof KEYS]>;
export type Handlers = Partial<Record<Command, (event: KeyboardEvent) => void>>;
export type Binding = readonly [keys: readonly string[], help: string];

const BINDINGS = Object.assign({}, ...Object.values(KEYS)) as Record<Command, Binding>;

/** Those that a snapshot has. */
export const OFFLINE_COMMANDS: readonly Command[] = [
  ...(["help", "view", "search", "metric", "advice", "sidebar", "theme", "leave"] as const),
  ...(Object.keys(KEYS["Tables and flame graphs"]) as Command[]),
  ...(["fullNames", "hotSpot", "panes"] as const),
];

const SYMBOLS: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  PageUp: "PgUp",
  PageDown: "PgDn",
  ContextMenu: "Menu",
  " ": "Space",
};

export function keyName(key: string): string {
  return SYMBOLS[key] ?? key;
}

export function hintOf(command: Command): string {
  return keyName(BINDINGS[command][0][0] ?? "");
}

/** Runs the handler that a key is bound to, if there is one. */
export function dispatch(event: KeyboardEvent, handlers: Handlers): void {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = (Object.keys(handlers) as Command[]).find(
    (name) => handlers[name] && BINDINGS[name][0].includes(event.key),
  );
  if (!command) return;
  event.preventDefault();
  handlers[command]?.(event);
}

const listeners = new Set<{ current: Handlers }>();

addEventListener("keydown", (event) => {
  const target = event.target instanceof Element ? event.target : document.body;
  const isPress = event.key === "Enter" || event.key === " ";
  // A dialog loses the focus when the element that had it goes.
  if (document.querySelector("dialog[open]")) return;
  if (target.closest("input, textarea, dialog") || (isPress && target.closest("button, a"))) return;
  for (const handlers of [...listeners].reverse()) dispatch(event, handlers.current);
});

/** Binds commands for as long as the component shows. */
export function useKeys(handlers: Handlers): void {
  const latest = useRef(handlers);
  latest.current = handlers;
  useLayoutEffect(() => {
    listeners.add(latest);
    return () => listeners.delete(latest);
  }, []);
}

/** Where a key of `vertical` or `page` leads in a list. */
export function stepOf(
  event: KeyboardEvent,
  from: number,
  count: number,
  pageRows: number,
): number {
  const steps: Record<string, number> = {
    ArrowUp: -1,
    k: -1,
    PageUp: -pageRows,
    PageDown: pageRows,
    Home: -count,
    End: count,
  };
  return clamp(from + (steps[event.key] ?? 1), 0, count - 1);
}
