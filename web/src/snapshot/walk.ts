// Ways through a tree. None recurses, as stacks can be thousands deep.
import type { Branch, Top } from "./calls";

/** Visits in depth-first order. `visit` returns the children to go on to. */
export function walk<T>(
  roots: readonly T[],
  visit: (item: T, depth: number) => readonly T[],
): void {
  const levels = [roots.values()];
  for (let level = levels[0]; level; level = levels.at(-1)) {
    const next = level.next();
    if (next.done) levels.pop();
    else levels.push(visit(next.value, levels.length - 1).values());
  }
}

/** The heaviest branches under `top`, of which none is lighter than `lightest`. */
export function heaviest(top: Top, most: number, lightest = 1): Set<Branch> {
  const chosen = new Set<Branch>();
  const candidates: Branch[] = []; // the heaviest last
  const offer = (parent: Top): void => {
    for (const child of parent.children.slice(0, most)) {
      if (child.total < lightest) break;
      let [low, high] = [0, candidates.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((candidates[middle]?.total ?? 0) < child.total) low = middle + 1;
        else high = middle;
      }
      candidates.splice(low, 0, child);
    }
  };
  offer(top);
  for (let next = candidates.pop(); next && chosen.size < most; next = candidates.pop()) {
    chosen.add(next);
    offer(next);
  }
  return chosen;
}

export const parsePath = (text = ""): number[] => text.match(/\d+/g)?.map(Number) ?? [];

/** The paths that are open, by the function that each goes on to. docs/api.md has their text. */
export class OpenPaths extends Map<number, OpenPaths> {
  static parse(text: string): OpenPaths {
    const top = new OpenPaths();
    const way: OpenPaths[] = [];
    for (const step of text.match(/\d+|-/g) ?? []) {
      if (step === "-") way.pop();
      else way.push((way.at(-1) ?? top).open([Number(step)]));
    }
    return top;
  }

  /** Returns what is open under the path. */
  open(path: readonly number[]): OpenPaths {
    return path.reduce<OpenPaths>((outer, id) => {
      const inner = outer.get(id) ?? new OpenPaths();
      outer.set(id, inner);
      return inner;
    }, this);
  }

  close(path: readonly number[]): void {
    const last = path.at(-1);
    if (last === undefined) this.clear();
    else this.open(path.slice(0, -1)).delete(last);
  }

  override toString(): string {
    let [text, deepest] = ["", 0];
    walk([...this], ([id, inner], depth) => {
      text += `${"-".repeat(deepest - depth) || (depth ? "." : "")}${id}`;
      deepest = depth + 1;
      return [...inner];
    });
    return text;
  }
}
