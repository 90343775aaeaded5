// Shortens C++ and Rust names as the command line does. They run to thousands of characters, of
// which the last scope tells the most.

const MOST_LEVELS_KEPT = 2;

const shortNames = new Map<string, string>();

/** Keeps the short spellings that an answer has for the names in it. */
export function learnNames(answer: unknown): void {
  const { short_names: pairs = {} } = (answer ?? {}) as { short_names?: Record<string, string> };
  for (const [name, short] of Object.entries(pairs)) shortNames.set(name, short);
}

/** A name of any answer so far, without default template arguments and the like. */
export function spelled(name: string, isFull = false): string {
  return isFull ? name : (shortNames.get(name) ?? name);
}

/** Whether either spelling holds the text, in any case. */
export function holdsText(name: string, text: string, short = spelled(name)): boolean {
  return [name, short].some((form) => form.toLowerCase().includes(text.toLowerCase()));
}

// A word or one other character. Brackets that open and close nothing are part of a longer token.
const TOKEN = /operator(?:<=>|<<|>>|->|<|>|\(\))|\w+|::|->|\(anonymous namespace\)|./gs;

const tokensOf = (name: string): string[] => name.match(TOKEN) ?? [];

/** The name without what is more than `levels` deep in a pair of brackets. */
function fold(name: string, [opener, closer]: [string, string], levels: number): string {
  let depth = 0;
  return tokensOf(name)
    .map((token, index, tokens) => {
      if (token === closer && depth) depth--;
      const kept = depth <= levels ? token : "";
      const hides = token === opener && depth++ === levels && tokens[index + 1] !== closer;
      return hides ? `${kept}…` : kept;
    })
    .join("");
}

/** Template arguments give way until the name fits, the innermost first, and then parameters. */
export function folded(name: string, fits: (text: string) => boolean): string {
  if (!/[<(]/.test(name) || fits(name)) return name;
  let text = name;
  for (let levels = MOST_LEVELS_KEPT; levels >= 0; levels--) {
    text = fold(name, ["<", ">"], levels);
    if (fits(text)) return text;
  }
  return fold(text, ["(", ")"], 0);
}

/** Where the last `::` outside of all brackets starts, or 0. */
export function scopeEnd(name: string): number {
  if (!name.includes("::")) return 0;
  let [end, at, depth] = [0, 0, 0];
  for (const token of tokensOf(name)) {
    if (token === "::" && !depth) end = at;
    else if ("<([{".includes(token)) depth++;
    else if (">)]}".includes(token) && depth) depth--;
    at += token.length;
  }
  return end;
}

/** The name without its scopes. */
export function lastPart(name: string): string {
  const split = scopeEnd(name);
  return split ? name.slice(split + "::".length) : name;
}

/** The name with all its arguments folded. */
export function briefest(name: string): string {
  return folded(spelled(name), () => false);
}
