import { type ComponentChildren, type JSX } from "preact";
import { showsAdvice } from "../advice/AdvicePanel";
import type { Overview, Totals } from "../api/types";
import { LAYOUT_TAB, showLayout, showsLayout } from "../layout/address";
import { isLive } from "../snapshot/manifest";
import { type Address, amend, go } from "../state/address";
import { useKeys } from "../state/keys";
import { type Page, pageOf, pages } from "../state/pages";
import { hasLayouts, usualMetric } from "../state/recording";
import { VIEWS, type View, expand, showView, viewOf } from "../state/selection";
import { count, share } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";
import { SearchBox } from "../ui/SearchBox";
import { Tabs } from "../ui/Tabs";
import { ClusterMenus } from "./ClusterMenus";
import { CpuMenu } from "./CpuMenu";
import { HeapMenu } from "./HeapMenu";
import { RunMenu } from "./RunMenu";
import { TaskMenu } from "./TaskMenu";

function ViewTabs({ address }: { address: Address }): JSX.Element {
  const open = showsLayout(address) ? LAYOUT_TAB : (pageOf(address) ?? viewOf(address));
  const current = address.get("code") === undefined ? open : undefined;
  const tabs = [...pages(), ...VIEWS, ...(hasLayouts() ? [LAYOUT_TAB] : [])];
  const show = (tab: Page | View | typeof LAYOUT_TAB): void => {
    if (tab === LAYOUT_TAB) showLayout();
    else if ("kinds" in tab) showView(tab);
    else go({ view: tab.name, code: undefined, at: undefined });
  };
  return <Tabs tabs={tabs} current={current?.name} divider={pages().length} onShow={show} />;
}

export function MetricMenu({
  current,
  metrics,
}: {
  current: string;
  metrics: Overview["metrics"];
}): JSX.Element {
  return (
    <Dropdown
      label="Metric"
      value={metrics.find((metric) => metric.name === current)?.title ?? current}
      command="metric"
    >
      {(close) => (
        <Menu close={close}>
          {metrics.map(({ name, title }) => (
            <MenuItem
              key={name}
              isChosen={name === current}
              hint={title === name ? "recorded event" : ""}
              onChoose={() => {
                go({ metric: name });
              }}
            >
              {title}
            </MenuItem>
          ))}
        </Menu>
      )}
    </Dropdown>
  );
}

function Search({ address, totals }: { address: Address; totals?: Totals }): JSX.Element {
  const search = address.get("search");
  const matches = search === undefined ? undefined : totals?.matches;
  const view = viewOf(address);
  const clear = (): void => {
    go({ search: undefined });
  };
  const isInnermost = address.get("code") === undefined && !address.get(`zoom-${view.name}`);
  useKeys({ leave: isInnermost ? clear : undefined });
  return (
    <SearchBox
      name="search"
      text={search}
      label="Search functions"
      placeholder="Search functions"
      closes={{ code: undefined, at: undefined }}
      onEnter={() => {
        if (search && view.kinds.includes("tree")) expand("tree", "find", "");
      }}
    >
      {matches && totals && (
        <output title="The functions found, and the share of the stacks that hold any of them">
          {matches.functions
            ? `${count(matches.functions)} found, ${matches.is_least ? "≥" : ""}${share(matches.total, totals.total)}`
            : "none"}
        </output>
      )}
    </SearchBox>
  );
}

export function Toolbar(props: {
  address: Address;
  overview: Overview;
  totals?: Totals;
  ignoresStacks: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const { address } = props;
  const switchSidebar = (): void => {
    // The advice takes its place.
    const isHidden = address.get("sidebar") === "0" || showsAdvice(address);
    amend({ sidebar: isHidden ? undefined : 0, advice: undefined });
  };
  useKeys({ sidebar: switchSidebar });
  return (
    <div class="toolbar">
      <ViewTabs address={address} />
      <div class="choosers">
        {isLive && <RunMenu address={address} overview={props.overview} />}
        {isLive && <HeapMenu address={address} overview={props.overview} />}
        {isLive && <ClusterMenus address={address} cluster={props.overview.cluster} />}
        {isLive &&
          props.overview.info.knows_threads &&
          pageOf(address)?.follows.includes("thread") !== false && (
            <>
              <TaskMenu filter="process" address={address} />
              <TaskMenu filter="thread" address={address} />
            </>
          )}
        {props.ignoresStacks ? (
          isLive &&
          props.overview.cpus.length > 0 &&
          pageOf(address)?.follows.includes("cpu") && (
            <CpuMenu address={address} cpus={props.overview.cpus} />
          )
        ) : (
          <>
            <MetricMenu
              current={address.get("metric") ?? props.totals?.metric ?? usualMetric()}
              metrics={props.overview.metrics}
            />
            {!showsLayout(address) && <Search address={address} totals={props.totals} />}
          </>
        )}
        {props.children}
        <IconButton
          icon="sidebar"
          label="Show or hide the side panel (i)"
          onClick={switchSidebar}
        />
      </div>
    </div>
  );
}
