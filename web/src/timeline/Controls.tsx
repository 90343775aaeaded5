// What the timeline's rows and colours are, and which events show.
import type { JSX } from "preact";
import type { Overview } from "../api/types";
import { type Address, go } from "../state/address";
import { useKeys } from "../state/keys";
import { isTrace } from "../state/recording";
import { TypeToggles } from "../trace/TypeToggles";
import { Menu, MenuItem, Segments } from "../ui/Menu";
import { Dropdown, keepFocus } from "../ui/Popover";

const COLOURINGS = {
  reason: "Why it left the CPU",
  cpu: "CPU",
  priority: "Priority",
  thread: "Thread",
};

export const rowsOf = (address: Address): "thread" | "cpu" =>
  isTrace() ? address.choice("by", ["thread", "cpu"]) : "thread";

export function colouringOf(address: Address): keyof typeof COLOURINGS {
  return address.choice("colour", [
    rowsOf(address) === "cpu" ? "thread" : "reason",
    "reason",
    "cpu",
    "priority",
    "thread",
  ]);
}

export function Controls({
  address,
  overview,
}: {
  address: Address;
  overview: Overview;
}): JSX.Element {
  const showRows = (by: string): void => {
    go({ by, lane: undefined });
  };
  const isBusiestFirst = address.get("order") === "busiest";
  const showsArrows = address.get("arrows") !== "0";
  useKeys({
    rows() {
      showRows(rowsOf(address) === "cpu" ? "thread" : "cpu");
    },
  });
  return (
    <div class="page-controls">
      <Segments
        label="Rows"
        choices={[
          ["thread", "Threads"],
          ["cpu", "CPUs"],
        ]}
        value={rowsOf(address)}
        onChange={showRows}
      />
      <Dropdown
        label="Colour"
        showsLabel
        value={COLOURINGS[colouringOf(address)]}
        command="colouring"
      >
        {(close) => (
          <Menu close={close}>
            {Object.entries(COLOURINGS).map(([colour, title]) => (
              <MenuItem
                key={colour}
                isChosen={colour === colouringOf(address)}
                onChoose={() => {
                  go({ colour });
                }}
              >
                {title}
              </MenuItem>
            ))}
          </Menu>
        )}
      </Dropdown>
      <button
        type="button"
        class="toggle"
        aria-pressed={isBusiestFirst}
        onMouseDown={keepFocus}
        onClick={() => {
          go({ order: isBusiestFirst ? undefined : "busiest", lane: undefined });
        }}
      >
        Busiest first
      </button>
      <span class="gap" />
      <TypeToggles address={address} overview={overview}>
        {overview.info.engine === "bpf" && (
          <button
            type="button"
            class="toggle"
            aria-pressed={showsArrows}
            onMouseDown={keepFocus}
            onClick={() => {
              go({ arrows: showsArrows ? 0 : undefined });
            }}
          >
            ↘ Wake-ups
          </button>
        )}
      </TypeToggles>
    </div>
  );
}
