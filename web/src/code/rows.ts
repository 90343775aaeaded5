// The rows of the two panes, and what is selected in them.
import type { Block, Instruction, Line, Listing, Loop, SourceFile, Tally } from "../api/code_types";
import { type Token, highlightSource } from "./highlight";

/** A row that can be selected has a tally, and a name by which the address holds it. */
export interface PaneRow {
  tally?: Tally;
  at?: string;
}

export type SourceRow = PaneRow &
  (
    | { kind: "file"; file: SourceFile }
    | { kind: "gap"; lines: number }
    | { kind: "line"; tally: Line; tokens: Token[] }
  );

export type AssemblyRow = PaneRow &
  (
    | { kind: "block"; block: Block }
    | { kind: "gap" }
    | { kind: "loop"; loop: number }
    | { kind: "instruction"; tally: Instruction; index: number }
  );

export const lineName = (place: { file?: number; line?: number }): string =>
  `s${place.file ?? 0}.${place.line ?? 0}`;
export const instructionName = (index: number): string => `a${index}`;

export function sourceRows(listing: Listing): SourceRow[] {
  const runs: Line[][] = [];
  for (const line of listing.lines) {
    const last = runs.at(-1)?.at(-1);
    if (last?.file === line.file && last.line + 1 === line.line) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs.flatMap((run, index): SourceRow[] => {
    const [first, before] = [run[0], runs[index - 1]?.at(-1)];
    const file = listing.files.find((candidate) => candidate.id === first?.file);
    if (!first || !file) return [];
    const tokens = highlightSource(
      run.map((line) => line.text ?? ""),
      file.path,
    );
    return [
      before?.file === file.id
        ? { kind: "gap", lines: first.line - before.line - 1 }
        : { kind: "file", file },
      ...run.map((line, row): SourceRow => ({
        kind: "line",
        tally: line,
        at: lineName(line),
        tokens: tokens[row] ?? [],
      })),
    ];
  });
}

export function assemblyRows(listing: Listing): AssemblyRow[] {
  const starting = new Map<number | undefined, number[]>();
  listing.loops.forEach(({ first }, loop) =>
    starting.set(first, [...(starting.get(first) ?? []), loop]),
  );
  return listing.instructions.flatMap((instruction, index) => {
    const rows: AssemblyRow[] = [];
    const before = listing.instructions[index - 1];
    const block = listing.blocks[instruction.block];
    if (before?.block !== instruction.block) {
      if (block && (block.inlined_at ?? listing.blocks.length > 1))
        rows.push({ kind: "block", block });
    } else if (before.offset + before.bytes.length / 2 !== instruction.offset) {
      rows.push({ kind: "gap" });
    }
    for (const loop of starting.get(index) ?? []) rows.push({ kind: "loop", loop });
    return [
      ...rows,
      { kind: "instruction", tally: instruction, index, at: instructionName(index) },
    ];
  });
}

/** A loop and those around it, by depth. */
export function loopsAround(listing: Listing, innermost: number | undefined): Loop[] {
  const loop = innermost === undefined ? undefined : listing.loops[innermost];
  return loop ? [...loopsAround(listing, loop.parent), loop] : [];
}

export function addressOf(listing: Listing, instruction: Instruction): string {
  return (
    BigInt(listing.blocks[instruction.block]?.address ?? 0) + BigInt(instruction.offset)
  ).toString(16);
}

function hottest<T extends Tally>(rows: readonly T[]): T | undefined {
  return rows.reduce<T | undefined>(
    (best, row) => (row.total > (best?.total ?? -1) ? row : best),
    undefined,
  );
}

function mostTelling<T extends Tally>(rows: readonly T[]): T | undefined {
  return rows.find((row) => row.advice) ?? hottest(rows);
}

/** One side was chosen, and the other follows it. */
export interface Choice {
  side: "source" | "assembly";
  line?: Line;
  instruction?: Instruction;
}

/** Without `at`, the hottest spot of the side that is preferred. */
export function choose(listing: Listing, at: string | undefined, prefers: Choice["side"]): Choice {
  const { lines, instructions } = listing;
  const withLine = (line?: Line): Choice => ({
    side: "source",
    line,
    instruction: mostTelling(
      instructions.filter((row) => line && row.file === line.file && row.line === line.line),
    ),
  });
  const withInstruction = (instruction?: Instruction): Choice => ({
    side: "assembly",
    instruction,
    line: lines.find((row) => row.file === instruction?.file && row.line === instruction.line),
  });
  const line = lines.find(
    (row) => lineName(row) === at || (row.has_code && `line-${row.line}` === at),
  );
  const instruction = at?.startsWith("a") ? instructions[Number(at.slice(1))] : undefined;
  if (line) return withLine(line);
  if (instruction) return withInstruction(instruction);
  const withCode = lines.filter((row) => row.has_code);
  return prefers === "source"
    ? withLine(hottest(withCode))
    : withInstruction(hottest(instructions));
}

const MOST_HOT_SPOTS = 50;

/** The rows with samples, hottest first. */
export function hotSpots(rows: readonly PaneRow[]): PaneRow[] {
  const heat = (row: PaneRow): number => row.tally?.total ?? 0;
  return rows
    .filter(heat)
    .sort((a, b) => heat(b) - heat(a))
    .slice(0, MOST_HOT_SPOTS);
}
