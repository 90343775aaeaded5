import { Fragment, type JSX } from "preact";
import { useKeys } from "../state/keys";
import { keepFocus } from "./Popover";

const NUMBER_KEYS = 9;

/** The views of a page, which the number keys choose too. */
export function Tabs<Tab extends { name: string; title: string; help: string }>(props: {
  tabs: readonly Tab[];
  current?: string;
  /** A line stands before the tab of this index. */
  divider?: number;
  onShow: (tab: Tab) => void;
}): JSX.Element {
  useKeys({
    view(event) {
      const tab = props.tabs[Number(event.key) - 1];
      if (tab) props.onShow(tab);
    },
  });
  return (
    <div class="tabs" role="tablist" aria-label="View">
      {props.tabs.map((tab, index) => (
        <Fragment key={tab.name}>
          {index > 0 && index === props.divider && <hr />}
          <button
            type="button"
            role="tab"
            aria-selected={tab.name === props.current}
            title={index < NUMBER_KEYS ? `${tab.help} (${index + 1})` : tab.help}
            onMouseDown={keepFocus}
            onClick={() => {
              props.onShow(tab);
            }}
          >
            {tab.title}
          </button>
        </Fragment>
      ))}
    </div>
  );
}
