// Places the boxes of a flame graph. Widths and places are fractions of the zoomed box.
import type { Cost, Flame } from "../api/types";

export const BOX_HEIGHT = 20;

export interface Box extends Cost {
  /** Undefined for the box above all others. */
  target?: Flame["functions"][number];
  parent?: Box;
  firstChild?: Box;
  /** Its place in the answer's list; -1 for the box above all others. */
  index: number;
  level: number;
  start: number;
  width: number;
  /** It lies above the zoomed box, and is wider than it is drawn. */
  isAncestor: boolean;
}

/** The boxes of each level, from left to right. */
export function layOut(
  flame: Pick<Flame, "total" | "root_depth" | "functions" | "boxes">,
): Box[][] {
  const functions = new Map(flame.functions.map((target) => [target.id, target]));
  const whole = flame.boxes[flame.root_depth - 1]?.[3] ?? flame.total;
  const top: Box = {
    self: 0,
    total: flame.total,
    index: -1,
    level: 0,
    start: 0,
    width: 1,
    isAncestor: flame.root_depth > 0,
  };
  const levels = [[top]];
  for (const [index, [depth, id, self, total]] of flame.boxes.entries()) {
    const parent = levels[depth]?.at(-1) ?? top;
    const level = (levels[depth + 1] ??= []);
    const before = level.at(-1);
    const box: Box = {
      target: functions.get(id),
      parent,
      self,
      total,
      index,
      level: depth + 1,
      start: before?.parent === parent ? before.start + before.width : parent.start,
      width: Math.min(1, total / whole),
      isAncestor: depth + 1 < flame.root_depth,
    };
    parent.firstChild ??= box;
    level.push(box);
  }
  return levels;
}

export function pathOf(box: Box): string {
  const ids = [];
  for (let at: Box | undefined = box; at?.target; at = at.parent) ids.push(at.target.id);
  return ids.reverse().join(".");
}

export function findBox(levels: Box[][], path: string): Box | undefined {
  let box = levels[0]?.[0];
  for (const [depth, id] of path.split(".").entries())
    box =
      box &&
      levels[depth + 1]?.find((child) => child.parent === box && child.target?.id === Number(id));
  return box;
}

export function boxAt(levels: Box[][], fraction: number, y: number): Box | undefined {
  return levels[Math.floor(y / BOX_HEIGHT)]?.find(
    (box) => fraction >= box.start && fraction < box.start + box.width,
  );
}

/** The box that an arrow key leads to. */
export function boxBeside(levels: Box[][], box: Box, key: string): Box | undefined {
  if (key === "ArrowUp" || key === "k") return box.parent;
  if (key === "ArrowDown" || key === "j") return box.firstChild;
  const level = levels[box.level] ?? [];
  return level[level.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
}
