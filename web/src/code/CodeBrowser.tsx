// One function's source and assembly, side by side.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { showsAdvice } from "../advice/AdvicePanel";
import { AdviceStrip } from "../advice/AdviceStrip";
import { asApiError, parameters, post } from "../api/client";
import type { Code, Instruction, Line, Tally } from "../api/code_types";
import { useAnswer } from "../api/use_answer";
import { showLayout } from "../layout/address";
import { Figures, Whereabouts } from "../profile/Sidebar";
import { isLive } from "../snapshot/manifest";
import { type Address, amend, go } from "../state/address";
import { useKeys } from "../state/keys";
import { ask } from "../state/query";
import { eventNoun } from "../state/recording";
import { showCode } from "../state/selection";
import { classes, place } from "../ui/format";
import { Icon, IconButton } from "../ui/Icon";
import { Segments } from "../ui/Menu";
import { Failure, Loading, Message } from "../ui/Message";
import { Notices } from "../ui/Notices";
import { keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { showError, showToast } from "../ui/Toasts";
import { AssemblyPane } from "./AssemblyPane";
import { noticesOf } from "./notices";
import { Reference } from "./Reference";
import { assemblyRows, choose, hotSpots, instructionName, lineName, sourceRows } from "./rows";
import { SourcePane } from "./SourcePane";

const PANES = ["both", "source", "assembly"] as const;
const SYNTAXES = ["intel", "att"] as const;

function leave(): void {
  go({ code: undefined, at: undefined });
}

function follow(tally: Tally | Instruction | undefined): void {
  const callee = tally?.callees?.[0];
  if (tally && "target" in tally && tally.target !== undefined)
    go({ at: instructionName(tally.target) });
  else if (callee) showCode(callee.id);
}

async function edit(address: Address, line: Line): Promise<void> {
  try {
    const answer = await post(
      "edit",
      parameters(address.only(["file"]), { source: line.file, line: line.line }),
    );
    if (answer.url) location.assign(answer.url);
    const where = answer.in_terminal ? "the terminal where `dogfish view` runs" : "your editor";
    showToast(`Opening ${place(answer.path, line.line)} in ${where}.`);
  } catch (error) {
    showError(asApiError(error));
  }
}

function Browser({ code, address }: { code: Code; address: Address }): JSX.Element {
  const listing = code.function;
  const source = useMemo(() => sourceRows(listing), [listing]);
  const assembly = useMemo(() => assemblyRows(listing), [listing]);
  const panes = address.choice("panes", PANES);
  const syntax = address.choice("syntax", SYNTAXES);
  // A side that is missing, or has only line numbers, gives way to the other.
  const hasText = listing.files.some((file) => file.found);
  const showsSource =
    source.length > 0 && (panes === "source" || (panes === "both" && hasText) || !assembly.length);
  const showsAssembly = assembly.length > 0 && (panes !== "source" || !showsSource);
  const at = address.get("at");
  const choice = useMemo(
    () => choose(listing, at, showsSource ? "source" : "assembly"),
    [listing, at, showsSource],
  );
  const isInSource = showsSource && (choice.side === "source" || !showsAssembly);
  const current = isInSource ? choice.line : choice.instruction;

  const jump = (step: number) => (): void => {
    const spots = hotSpots(isInSource ? source : assembly);
    const from = spots.findIndex((row) => row.tally === current);
    amend({ at: spots.at(from < 0 ? 0 : (from + step) % spots.length)?.at });
  };
  const editLine = (): void => {
    if (choice.line) void edit(address, choice.line);
  };
  useKeys({
    hotSpot(event) {
      jump(event.key === "n" ? 1 : -1)();
    },
    horizontal(event) {
      const { line, instruction } = choice;
      if (event.key === "ArrowLeft" && line) amend({ at: lineName(line) });
      if (event.key === "ArrowRight" && instruction)
        amend({ at: instructionName(listing.instructions.indexOf(instruction)) });
    },
    panes() {
      go({ panes: PANES[(PANES.indexOf(panes) + 1) % PANES.length] });
    },
    code() {
      follow(current);
    },
    edit: isLive ? editLine : undefined,
  });

  const shared = { code, choice, onFollow: follow };
  return (
    <>
      <header class="code-head">
        <IconButton icon="back" label="Back to the profile (Esc)" onClick={leave} />
        <div class="subject">
          <h2 class={classes("name cut", { kernel: listing.kernel })} title={listing.name}>
            <ShortName name={listing.name} />
          </h2>
          <Whereabouts target={listing} />
        </div>
        <Figures cost={listing} scale={code} />
        <span class="gap" />
        {(assembly.length > 0 || hotSpots(source).length > 1) && (
          <>
            <span class="muted">Hot spots</span>
            <IconButton icon="up" label="Hotter spot (N)" onClick={jump(-1)} />
            <IconButton icon="down" label="Next hot spot (n)" onClick={jump(1)} />
          </>
        )}
        {assembly.length > 0 && (
          <>
            <Segments
              label="Panes"
              choices={[
                ["source", "Source"],
                ["assembly", "Assembly"],
                ["both", "Both"],
              ]}
              value={panes}
              onChange={(value) => {
                go({ panes: value });
              }}
            />
            <Segments
              label="Syntax"
              choices={[
                ["intel", "Intel"],
                ["att", "AT&T"],
              ]}
              value={syntax}
              onChange={(value) => {
                go({ syntax: value });
              }}
            />
          </>
        )}
        {listing.instructions.some((instruction) => instruction.field) && (
          <button
            type="button"
            title="The structs that this function reads and writes"
            onMouseDown={keepFocus}
            onClick={() => {
              showLayout(listing.name);
            }}
          >
            Data layout
          </button>
        )}
        {isLive && (
          <button
            type="button"
            title="Open this line in your editor (E)"
            disabled={!choice.line}
            onMouseDown={keepFocus}
            onClick={editLine}
          >
            <Icon name="edit" /> Edit
          </button>
        )}
      </header>
      {showsSource || showsAssembly ? (
        <>
          <Notices notices={noticesOf(listing)} />
          <div class={classes("panes", { advised: listing.advice.length > 0 })}>
            {showsSource && <SourcePane {...shared} rows={source} isActive={isInSource} />}
            {showsAssembly && <AssemblyPane {...shared} rows={assembly} isActive={!isInSource} />}
          </div>
          {!showsAdvice(address) && (
            <AdviceStrip listing={listing} current={current} isInSource={isInSource} />
          )}
          {showsAssembly && (
            <Reference listing={listing} instruction={choice.instruction} syntax={syntax} />
          )}
        </>
      ) : (
        <Message
          icon="code"
          title={
            listing.total
              ? "There is no code to show"
              : `The filters leave no ${eventNoun()} in this function`
          }
          detail={listing.notices
            .map((notice) => `${notice.message} ${notice.remedy ?? ""}`)
            .join(" ")}
        />
      )}
    </>
  );
}

export function CodeBrowser({ id, address }: { id: string; address: Address }): JSX.Element {
  const question = { function: id, syntax: address.choice("syntax", SYNTAXES) };
  const { data, error, status } = useAnswer("code", ask(address, question));
  useKeys({ leave });
  return (
    <div class="code-browser" {...status}>
      {data && <Browser code={data} address={address} />}
      {error && (
        <Failure error={error}>
          <button type="button" onClick={leave}>
            Back to the profile
          </button>
        </Failure>
      )}
      {!data && !error && <Loading what="Reading the code" />}
    </div>
  );
}
