// The page of a comparison.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { parameters } from "../api/client";
import type { Diff, DiffOverview } from "../api/diff_types";
import type { Overview } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { Chips } from "../profile/Chips";
import { HeapMenu } from "../profile/HeapMenu";
import { ClearQuery, Refusal } from "../profile/Profile";
import { TaskMenu } from "../profile/TaskMenu";
import { MetricMenu } from "../profile/Toolbar";
import { type Address, go } from "../state/address";
import { useKeys } from "../state/keys";
import { setRecording } from "../state/recording";
import { selectionOf } from "../state/selection";
import { Failure, Loading } from "../ui/Message";
import { Notices } from "../ui/Notices";
import { Palette, PaletteContext } from "../ui/palette";
import { SearchBox } from "../ui/SearchBox";
import { Tabs } from "../ui/Tabs";
import { type Compared, askCompared, filePairs, sizeValues } from "./address";
import { DiffFlame } from "./DiffFlame";
import { CountTables, ZoneTables } from "./ExtraTables";
import { FunctionTable } from "./FunctionTable";
import { Outcome } from "./Outcome";
import { SelectionBar } from "./Selection";
import { SeriesView } from "./SeriesView";

interface Props extends Compared {
  facts: DiffOverview;
  /** Of the last recording, which the menus list the threads of. */
  overview: Overview;
}

const TABS = {
  growth: ["Growth", "How the cost of an element grows with the size of the problem"],
  trend: ["Trend", "The course over all recordings"],
  changes: ["Changes", "The flame graph and the table of functions at once"],
  flame: ["Flame", "The paths of calls, coloured by their change"],
  functions: ["Functions", "Each function, before and after"],
  zones: ["Zones", "Frames and zones, before and after"],
  counts: ["Counts", "Calls and counters, before and after"],
} as const;

type Tab = keyof typeof TABS;

function tabsOf({ subject, facts }: Props): [Tab, ...Tab[]] {
  const rest: Tab[] = ["flame", "functions"];
  if (facts.has_zones) rest.push("zones");
  if (facts.has_counts) rest.push("counts");
  const series = subject.sizes ? "growth" : subject.files.length > 2 && "trend";
  return series ? [series, "changes", ...rest] : ["changes", ...rest];
}

function ViewTabs({ tabs, current }: { tabs: Tab[]; current: Tab }): JSX.Element {
  return (
    <Tabs
      tabs={tabs.map((name) => ({ name, title: TABS[name][0], help: TABS[name][1] }))}
      current={current}
      onShow={({ name }) => {
        go({ view: name });
      }}
    />
  );
}

function Choosers(props: Props & { ofLast: Address; diff?: Diff }): JSX.Element {
  const { address, ofLast, overview, facts, diff } = props;
  // Samples are compared as the time that they stand for.
  const asTime = (name: string): string =>
    name === "samples" && facts.metrics.includes("cpu-ns") ? "cpu-ns" : name;
  const metrics = overview.metrics.filter(
    ({ name }) => facts.metrics.includes(name) && asTime(name) === name,
  );
  const clear = (): void => {
    go({ search: undefined });
  };
  useKeys({ leave: address.get("zoom-flame") ? undefined : clear });
  return (
    <div class="choosers">
      <HeapMenu address={ofLast} overview={overview} />
      <TaskMenu filter="process" address={ofLast} isByName />
      <TaskMenu filter="thread" address={ofLast} isByName />
      {metrics.length > 0 && (
        <MetricMenu
          current={asTime(address.get("metric") ?? diff?.metric ?? facts.metrics[0] ?? "")}
          metrics={metrics}
        />
      )}
      <SearchBox name="search" text={address.get("search")} label="Search" placeholder="Search" />
    </div>
  );
}

function View({ tab, diff, ...props }: Props & { tab: Tab; diff: Diff }): JSX.Element {
  const { subject, address } = props;
  const shared = { subject, address, confidence: diff.confidence };
  if (tab === "zones") return <ZoneTables {...shared} />;
  if (tab === "counts") return <CountTables {...shared} />;
  if (tab === "trend" || tab === "growth")
    return <SeriesView {...shared} facts={props.facts} diff={diff} />;
  const isInGraph = tab === "flame" || (tab === "changes" && selectionOf(address)?.kind === "tree");
  const total = diff.overall.find(({ name }) => name === "total");
  const hints = [
    subject.files.length > 2 && "This is the first recording against the last.",
    tab !== "functions" && "Colour is the change of a path with all that it calls. Click to zoom.",
    "Double-click a function for its code.",
  ];
  return (
    <>
      {tab !== "functions" && (
        <DiffFlame {...shared} total={total} totalTitle={diff.titles.total} hasKeys={isInGraph} />
      )}
      {tab !== "flame" && <FunctionTable {...shared} hasKeys={!isInGraph} />}
      <SelectionBar subject={subject} address={address} hint={hints.filter(Boolean).join(" ")} />
    </>
  );
}

function OpenComparison(props: Props): JSX.Element {
  const { subject, address, overview } = props;
  const palette = useMemo(() => new Palette(overview.libraries), [overview]);
  setRecording(overview);
  const { data: diff, error, status } = useAnswer("diff", askCompared(props, sizeValues(subject)));
  const tabs = tabsOf(props);
  const tab = address.choice("view", tabs);
  const ofLast = address.with({ file: subject.files.at(-1) });
  return (
    <PaletteContext.Provider value={palette}>
      <div class="comparison-head" {...status}>
        {diff && <Outcome diff={diff} hasSizes={!!subject.sizes} />}
        <Notices notices={diff?.notices.filter((notice) => notice.id !== "query") ?? []} />
      </div>
      <div class="toolbar">
        <ViewTabs tabs={tabs} current={tab} />
        <Choosers {...props} ofLast={ofLast} diff={diff} />
      </div>
      <Chips address={address} overview={overview} isByName />
      <div class="views comparison">
        {diff && <View {...props} tab={tab} diff={diff} />}
        {error && (
          <Failure error={error}>
            <ClearQuery address={address} />
          </Failure>
        )}
        {!diff && !error && <Loading what="Comparing" />}
      </div>
    </PaletteContext.Provider>
  );
}

export function ComparePage(props: Compared): JSX.Element {
  const { files } = props.subject;
  const facts = useAnswer("diff-overview", parameters(filePairs(props.subject)));
  const last = useAnswer("overview", facts.data ? parameters([], { file: files.at(-1) }) : null);
  const error = facts.error ?? last.error;
  if (facts.data && last.data)
    return <OpenComparison {...props} facts={facts.data} overview={last.data} />;
  return error ? (
    <Refusal error={error} />
  ) : (
    <Loading what={`Opening ${files.length} recordings`} />
  );
}
