// Under a function's code: the advice on the selected row, or else the best on the function.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Listing, Tally } from "../api/code_types";
import { instructionName, lineName } from "../code/rows";
import { amend } from "../state/address";
import { keepFocus } from "../ui/Popover";
import { AdviceMark, Ceiling, Explanation } from "./Piece";

function spotOf(listing: Listing, piece: number, isInSource: boolean): string | undefined {
  const isMarked = (row: Tally): boolean => !!row.advice?.includes(piece);
  const line = listing.lines.find(isMarked);
  const instruction = listing.instructions.findIndex(isMarked);
  if (instruction >= 0 && !(isInSource && line)) return instructionName(instruction);
  return line && lineName(line);
}

export function AdviceStrip(props: {
  listing: Listing;
  current?: Tally;
  isInSource: boolean;
}): JSX.Element | null {
  const { listing } = props;
  const [chosen, setChosen] = useState(0);
  const here = props.current?.advice ?? [];
  const shown = here.includes(chosen) ? chosen : (here[0] ?? chosen);
  const advice = listing.advice[shown] ?? listing.advice[0];
  if (!advice) return null;
  return (
    <section class="advice-strip" aria-label="Advice on this function">
      <nav>
        {listing.advice.map((piece, index) => (
          <button
            key={index}
            type="button"
            class="plain"
            aria-pressed={piece === advice}
            title="Go to its line"
            onMouseDown={keepFocus}
            onClick={() => {
              setChosen(index);
              amend({ at: spotOf(listing, index, props.isInSource) });
            }}
          >
            <AdviceMark /> <span class="cut">{piece.title}</span> <Ceiling advice={piece} />
          </button>
        ))}
      </nav>
      <Explanation advice={advice} />
    </section>
  );
}
