// A preset that is being edited. The file's text is the truth, and the server alone parses it: the
// form only says which keys it has changed since.
import { useReducer } from "preact/hooks";
import { type Pair, type Values, parameters } from "../api/client";
import type { Entry, PresetFile } from "../api/preset_types";

export interface Draft {
  text: string;
  /** By key, with a line for each value. */
  edits: Readonly<Record<string, string>>;
  /** Of the file that saving replaces; null if it makes a new one, called `newName`. */
  revision: string | null;
  newName: string;
}

export function draftOf(file: PresetFile): Draft {
  return { text: file.text, edits: {}, revision: file.revision, newName: `my-${file.name}` };
}

export function valueIn(entries: readonly Entry[], key: string): string {
  return entries
    .filter((entry) => entry.key === key)
    .map((entry) => entry.value)
    .join("\n");
}

export function requestOf(draft: Draft, values: Values): string {
  const edits = Object.entries(draft.edits).map(([key, value]): Pair => ["set", `${key}=${value}`]);
  return parameters(edits, { text: draft.text, ...values });
}

/** By the name of the preset that each began as. They outlive the editor's page. */
const unsaved = new Map<string, Draft>();

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});

export interface Drafts {
  unsaved: ReadonlyMap<string, Draft>;
  keep: (name: string, draft: Draft | undefined) => void;
}

export function useDrafts(): Drafts {
  const [, render] = useReducer<number, undefined>((count) => count + 1, 0);
  return {
    unsaved,
    keep(name, draft) {
      if (draft) unsaved.set(name, draft);
      else unsaved.delete(name);
      render(undefined);
    },
  };
}
