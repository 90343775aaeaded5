import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Code, Instruction, Listing, Tally } from "../api/code_types";
import { showLayout } from "../layout/address";
import { classes, place, share, weight } from "../ui/format";
import { briefest, lastPart } from "../ui/names";
import { clamp } from "../ui/numbers";
import { keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { highlightInstruction } from "./highlight";
import { JUMP_LANES, type Jump, layOutJumps } from "./jumps";
import { Callees, FunctionLink, LINE_HEIGHT, Pane, Tokens } from "./Pane";
import { type AssemblyRow, type Choice, addressOf, loopsAround } from "./rows";

const LANE_WIDTH = 6;
const ARROWS_WIDTH = (JUMP_LANES + 2) * LANE_WIDTH + 2;
const BRACKET_WIDTH = 7;
const LONGEST_WHOLE_FIELD = 14;

function Arrows(props: {
  jumps: Jump[];
  first: number;
  end: number;
  current: number;
}): JSX.Element {
  const { first, end, current } = props;
  const y = (row: number): number => (clamp(row, first - 1, end) - first + 0.5) * LINE_HEIGHT + 0.5;
  const isCurrent = (jump: Jump): boolean => jump.from === current || jump.to === current;
  const tip = ARROWS_WIDTH - 2;
  const outline = (jump: Jump): string => {
    const head = `M${tip - 4} ${y(jump.to) - 3}l4 3l-4 3`;
    if (jump.lane === undefined && !isCurrent(jump)) {
      const stub = `M${tip} ${y(jump.from)}h-6v${jump.to > jump.from ? 6 : -6}`;
      return `${stub}M${tip - 6} ${y(jump.to)}H${tip}${head}`;
    }
    const x = tip - 8.5 - (jump.lane ?? JUMP_LANES) * LANE_WIDTH;
    return `M${tip} ${y(jump.from)}H${x}V${y(jump.to)}H${tip}${head}`;
  };
  const shown = props.jumps.filter(
    (jump) => Math.max(jump.from, jump.to) >= first && Math.min(jump.from, jump.to) < end,
  );
  return (
    <svg
      class="arrows"
      width={ARROWS_WIDTH}
      height={(end - first) * LINE_HEIGHT}
      style={{ top: `${first * LINE_HEIGHT}px` }}
    >
      <path
        d={shown
          .filter((jump) => !isCurrent(jump))
          .map(outline)
          .join("")}
      />
      <path class="current" d={shown.filter(isCurrent).map(outline).join("")} />
    </svg>
  );
}

function Brackets({ row, listing }: { row: AssemblyRow; listing: Listing }): JSX.Element {
  const loops = loopsAround(listing, row.kind === "loop" ? row.loop : row.tally?.loop);
  return (
    <span class="brackets">
      {loops.map((loop, depth) => (
        <span
          key={depth}
          class={classes("bracket", {
            opens: row.kind === "loop" && depth === loops.length - 1,
            closes: row.kind === "instruction" && row.index === loop.last,
            cold: !loop.total,
          })}
        />
      ))}
    </span>
  );
}

function FieldLink(props: { instruction: Instruction; listing: Listing }): JSX.Element | null {
  const { field, struct } = props.instruction;
  if (!field) return null;
  return (
    <button
      type="button"
      class="link field-link"
      title={`${field}: show the layout of its struct`}
      onMouseDown={keepFocus}
      onClick={(event) => {
        event.stopPropagation();
        showLayout(props.listing.name, struct);
      }}
    >
      {field.length > LONGEST_WHOLE_FIELD ? lastPart(field) : field}
    </button>
  );
}

function InstructionText({
  instruction,
  listing,
}: {
  instruction: Instruction;
  listing: Listing;
}): JSX.Element {
  const { mnemonic, operands } = highlightInstruction(instruction.text);
  const address = addressOf(listing, instruction);
  return (
    <>
      <span class="address" title={`0x${address}: ${instruction.bytes}`}>
        +0x{instruction.offset.toString(16)}
      </span>
      <span class="operation">
        <span class={classes("text", { foreign: instruction.foreign })}>
          <span class="mnemonic">{mnemonic}</span> <Tokens tokens={operands} />
        </span>
        <FieldLink instruction={instruction} listing={listing} />
        <Callees
          callees={instruction.callees?.filter((callee) => !callee.inlined)}
          listing={listing}
        />
      </span>
      <span class="origin" title={instruction.inlined && `Inlined: ${instruction.inlined}`}>
        {instruction.line && `line ${instruction.line}`}
        {instruction.inlined && <i class="cut">{lastPart(briefest(instruction.inlined))}</i>}
      </span>
    </>
  );
}

function Content({ row, code }: { row: AssemblyRow; code: Code }): JSX.Element {
  const listing = code.function;
  if (row.kind === "instruction")
    return <InstructionText instruction={row.tally} listing={listing} />;
  if (row.kind === "gap") return <span class="caption">⋯</span>;
  if (row.kind === "loop") {
    const total = listing.loops[row.loop]?.total ?? 0;
    return (
      <span class={classes("caption loop-label", { cold: !total })}>
        Loop{total > 0 && `: ${share(total, listing.total)}, ${weight(total, code)}`}
      </span>
    );
  }
  const site = row.block.inlined_at;
  if (!site)
    return <span class="caption">{`${briefest(row.block.name)} at ${row.block.address}`}</span>;
  return (
    <span class="caption">
      Inlined into
      <FunctionLink id={site.id} title={`Open ${site.name}`}>
        <b class="cut">
          <ShortName name={site.name} />
        </b>{" "}
        {place(site.file, site.line)}
      </FunctionLink>
      {site.id !== row.block.id && ` in ${briefest(row.block.name)}`}
    </span>
  );
}

export function AssemblyPane(props: {
  code: Code;
  rows: AssemblyRow[];
  choice: Choice;
  isActive: boolean;
  onFollow: (tally: Tally) => void;
}): JSX.Element {
  const { code, rows, choice } = props;
  const jumps = useMemo(() => layOutJumps(rows), [rows]);
  const levels = code.function.loops.reduce((most, loop) => Math.max(most, loop.depth + 1), 0);
  const { line } = choice;
  return (
    <div
      class="assembly"
      style={{
        "--brackets": `${levels * BRACKET_WIDTH + 4}px`,
        "--arrows": `${jumps.length ? ARROWS_WIDTH : 0}px`,
      }}
    >
      <Pane
        {...props}
        name="assembly"
        title="Assembly"
        current={choice.instruction}
        isRelated={(row) =>
          row.kind === "instruction" &&
          row.tally.file === line?.file &&
          !!line &&
          row.tally.line === line.line
        }
        overlay={(first, end, current) => (
          <Arrows jumps={jumps} first={first} end={Math.min(end, rows.length)} current={current} />
        )}
      >
        {(row) => (
          <>
            <Brackets row={row} listing={code.function} />
            <Content row={row} code={code} />
          </>
        )}
      </Pane>
    </div>
  );
}
