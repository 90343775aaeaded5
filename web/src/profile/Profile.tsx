// The page of an open recording.
import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { type ApiError, parameters } from "../api/client";
import type { Overview, Totals } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { ActivityStrip } from "../activity/ActivityStrip";
import { AdviceButton, AdvicePanel, showsAdvice } from "../advice/AdvicePanel";
import { useAdvice } from "../advice/use_advice";
import { CodeBrowser } from "../code/CodeBrowser";
import { CountersPage } from "../counters/CountersPage";
import { FlameGraph } from "../flame/FlameGraph";
import { Allocations } from "../heap/Allocations";
import { HeapStrip } from "../heap/HeapStrip";
import { HeapSummary } from "../heap/HeapSummary";
import { MemoryPage } from "../heap/MemoryPage";
import { showsLayout } from "../layout/address";
import { LayoutPage } from "../layout/LayoutPage";
import { RanksPage } from "../ranks/RanksPage";
import { isLive } from "../snapshot/manifest";
import { type Address, goToPage, withFixedQuery } from "../state/address";
import { FrameContext, askFrame, withFrameAsRange } from "../state/frame";
import { askBlocks } from "../state/heap";
import { type Page, pageOf, pages } from "../state/pages";
import { FILTERS, MINING, OPERATORS, ask, mine, removeFromQuery } from "../state/query";
import { isMallocTrace, setRecording } from "../state/recording";
import { selectionOf, viewOf } from "../state/selection";
import { askEvents } from "../state/trace";
import { Summary } from "../summary/Summary";
import { CallTable } from "../table/CallTable";
import { Timeline } from "../timeline/Timeline";
import { Trace } from "../trace/Trace";
import { bytes, count, date } from "../ui/format";
import { Failure, Loading } from "../ui/Message";
import { Notices } from "../ui/Notices";
import { Palette, PaletteContext } from "../ui/palette";
import { FrameStrip } from "../zones/FrameStrip";
import { ZonesPage } from "../zones/ZonesPage";
import { Chips } from "./Chips";
import { FunctionMenuHost } from "./FunctionMenu";
import { NoSamples } from "./NoSamples";
import { Sidebar } from "./Sidebar";
import { Toolbar } from "./Toolbar";

interface Props {
  address: Address;
  overview: Overview;
}

const NOTICE_ACTIONS = {
  interpreter: {
    label: "Charge it to their functions",
    run(): void {
      mine(OPERATORS.chargeInterpreter);
    },
  },
};

function componentOf(page: Page): (props: Props) => JSX.Element {
  const summary = isMallocTrace() ? HeapSummary : Summary;
  return {
    ranks: RanksPage,
    summary,
    counters: CountersPage,
    zones: ZonesPage,
    timeline: Timeline,
    trace: Trace,
    memory: MemoryPage,
    allocations: Allocations,
  }[page.name];
}

function Strip({ page, ...props }: Props & { page?: Page }): JSX.Element | null {
  if (!isLive || page?.name === "counters" || page?.name === "ranks") return null;
  if (page?.name === "timeline" || (page?.name === "zones" && props.overview.zones.frames))
    return null;
  if (isMallocTrace()) return <HeapStrip {...props} isTall={page?.name === "memory"} />;
  return props.overview.info.events.sample ? <ActivityStrip {...props} /> : null;
}

function askTotals(address: Address, page?: Page): string {
  if (!page) return ask(address, { search: address.get("search") });
  if (page.name === "ranks") return askEvents(address, {}, [...page.follows]);
  return isMallocTrace() ? askBlocks(address) : askEvents(address, { stacks: 0 });
}

function rateOf(info: Overview["info"]): string {
  const [event] = info.counted;
  if (!event) return isMallocTrace() ? "" : `${count(info.frequency_hz)} Hz`;
  if (event.basis !== "sampled") return event.basis === "exact" ? "every event" : event.basis;
  if (event.frequency_hz) return `${count(event.frequency_hz)} Hz`;
  return event.period ? `period ${count(event.period)}` : "";
}

function Headline({ overview }: { overview: Overview }): JSX.Element {
  const { info } = overview;
  const details = [
    info.command,
    `${info.host ?? "unknown host"}: ${info.kernel ?? ""}, ${count(info.cpu_count, "core")} of ${info.cpu_model ?? "unknown"}`,
    overview.engine_line ?? `Made by ${info.engine ?? "an unknown tool"}`,
    bytes(info.file_bytes),
  ];
  return (
    <div class="headline">
      <p>{overview.headline}</p>
      <span class="muted" title={details.join("\n")}>
        {[
          info.started_unix_ns ? date(info.started_unix_ns) : "",
          rateOf(info),
          overview.engine_line && `${info.engine ?? ""} engine`,
        ]
          .filter(Boolean)
          .join(" · ")}
      </span>
    </div>
  );
}

export function ClearQuery({ address }: { address: Address }): JSX.Element | null {
  const query = address.only([...FILTERS, ...MINING, "metric"]);
  if (!query.length || !isLive) return null;
  return (
    <button
      type="button"
      onClick={() => {
        removeFromQuery(query);
      }}
    >
      Clear filters and data mining
    </button>
  );
}

function Views({ address, totals }: { address: Address; totals?: Totals }): JSX.Element {
  const view = viewOf(address);
  const code = address.get("code");
  const active = view.kinds.find((kind) => kind === selectionOf(address)?.kind) ?? view.kinds[0];
  if (code !== undefined) return <CodeBrowser key={code} id={code} address={address} />;
  if (showsLayout(address)) return <LayoutPage address={address} />;
  return (
    <>
      <div class="views">
        {view.isFlame ? (
          <FlameGraph key={view.name} view={view} address={address} />
        ) : (
          view.kinds.map((kind) => (
            <CallTable key={kind} kind={kind} address={address} isActive={kind === active} />
          ))
        )}
      </div>
      {address.get("sidebar") !== "0" && !showsAdvice(address) && (
        <Sidebar address={address} totals={totals} />
      )}
    </>
  );
}

function OpenProfile({ address, overview }: Props): JSX.Element {
  const palette = useMemo(() => new Palette(overview.libraries), [overview]);
  setRecording(overview);
  const page = pageOf(address);
  const { data: totals, error } = useAnswer("totals", askTotals(address, page));
  const frame = useAnswer("frame", address.get("frame") ? askFrame(address) : null).data?.frame;
  const advice = useAdvice(address);
  const ranged = withFrameAsRange(address, frame);
  let content = <Views address={address} totals={totals} />;
  if (page) {
    const Content = componentOf(page);
    content = <Content address={page.name === "memory" ? ranged : address} overview={overview} />;
  } else if (totals?.total === 0)
    content = (
      <NoSamples address={withFixedQuery(address)} overview={overview} totals={totals}>
        <ClearQuery address={address} />
      </NoSamples>
    );
  if (error)
    content = (
      <Failure error={error}>
        <ClearQuery address={address} />
      </Failure>
    );
  // The chips say what the notice of the query would, and the ranks' lanes that of the clocks.
  const saidElsewhere = page?.name === "ranks" ? ["query", "clocks"] : ["query"];
  const toolbar = (
    <Toolbar address={address} overview={overview} totals={totals} ignoresStacks={!!page}>
      <AdviceButton address={address} answer={advice} />
    </Toolbar>
  );
  return (
    <PaletteContext.Provider value={palette}>
      <FrameContext.Provider value={frame}>
        <Headline overview={overview} />
        {/* The pages of a trace differ in what stands over them, and their tabs must not jump. */}
        {pages().length > 0 && toolbar}
        {isLive && overview.zones.frames > 0 && (
          <FrameStrip address={address} overview={overview} />
        )}
        <Strip address={ranged} overview={overview} page={page} />
        <Notices
          notices={totals?.notices.filter((notice) => !saidElsewhere.includes(notice.id)) ?? []}
          actions={isLive ? NOTICE_ACTIONS : {}}
        />
        {!pages().length && toolbar}
        <Chips
          address={withFixedQuery(address)}
          overview={overview}
          totals={totals}
          only={page?.follows}
        />
        <div class="workspace">
          {content}
          {showsAdvice(address) && <AdvicePanel answer={advice} />}
        </div>
        <FunctionMenuHost />
      </FrameContext.Provider>
    </PaletteContext.Provider>
  );
}

/** For what cannot be opened. */
export function Refusal({ error }: { error: ApiError }): JSX.Element {
  return (
    <Failure error={error}>
      {isLive && (
        <button
          type="button"
          onClick={() => {
            goToPage({ page: "start" });
          }}
        >
          Go to the start page
        </button>
      )}
    </Failure>
  );
}

export function Profile(props: {
  file: string;
  address: Address;
  /** Is told once which preset made the recording. */
  onPreset: (name: string | null) => void;
}): JSX.Element {
  const { file, address } = props;
  const { data, error } = useAnswer("overview", parameters(address.only(["file"])));
  const preset = data?.info.preset ?? null;
  useEffect(() => {
    props.onPreset(preset);
  }, [preset]);
  if (data) return <OpenProfile address={address} overview={data} />;
  if (!error) return <Loading what={`Opening ${file}`} />;
  return <Refusal error={error} />;
}
