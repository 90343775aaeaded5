import type { ComponentChildren, JSX } from "preact";
import { useContext } from "preact/hooks";
import { folded, scopeEnd, spelled } from "./names";
import { clamp } from "./numbers";
import { FullNamesContext } from "./spelling";

const USUAL_LENGTH = 36;

/** Where `search` is in the text; if it was folded away, the first sign of that. */
function rangeOf(text: string, search: string): [number, number] {
  const start = text.toLowerCase().indexOf(search.toLowerCase());
  return start < 0 ? [text.indexOf("…"), text.indexOf("…") + 1] : [start, start + search.length];
}

/**
 * A function's name, short and folded to about `length` letters unless full names are on. If it is
 * cut too, its scopes go first.
 */
export function ShortName(props: {
  name: string;
  length?: number;
  /** A part of the whole name, to be marked. */
  marked?: string;
}): JSX.Element {
  const isFull = useContext(FullNamesContext);
  const text = folded(
    spelled(props.name, isFull),
    (form) => isFull || form.length <= (props.length ?? USUAL_LENGTH),
  );
  const range = props.marked ? rangeOf(text, props.marked) : [];
  const part = (from: number, to: number): ComponentChildren => {
    const [start, end] = range.map((at) => clamp(at, from, to));
    if (start === end) return text.slice(from, to);
    return [text.slice(from, start), <mark>{text.slice(start, end)}</mark>, text.slice(end, to)];
  };
  const split = scopeEnd(text);
  if (!split) return <>{part(0, text.length)}</>;
  return (
    <span class="scoped">
      <span class="cut">{part(0, split)}</span>
      <span class="cut">{part(split, text.length)}</span>
    </span>
  );
}
