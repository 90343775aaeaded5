import type { ServerState } from "../api/server_types";
import { useAnswer } from "../api/use_answer";
import { baseName, date } from "../ui/format";

export interface Choice {
  name: string;
  hint: string;
}

/** The recordings that the server opens: the folder's, newest first, and then those it was given. */
export function useChoices(server: ServerState): Choice[] | undefined {
  const rows = useAnswer("recordings", "").data?.rows;
  if (!rows) return undefined;
  const given = [...new Set([server.file ?? [], server.compared.toReversed()].flat())];
  return [
    ...rows.map((row) => ({ name: row.name, hint: date(row.modified_unix_ns) })),
    ...given
      .filter((name) => !rows.some((row) => row.name === name))
      .map((name) => ({ name, hint: "" })),
  ];
}

export function oldestFirst(files: readonly string[], choices: readonly Choice[]): string[] {
  const age = (file: string): number => choices.findIndex(({ name }) => name === file);
  return files.toSorted((a, b) => age(b) - age(a));
}

export const briefName = (file: string): string => baseName(file).replace(/\.dogfish$/, "");
