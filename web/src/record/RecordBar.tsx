// The controls for a new recording, small enough to stay above an open one.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Preset } from "../api/preset_types";
import { goToPage } from "../state/address";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";
import { changesFor, chosenPreset, describeTarget } from "./recorder";
import { type RecordProps, TargetPicker } from "./TargetPicker";

/** A copy often keeps the title of what it was copied from. */
function labelOf(preset: Preset, presets: readonly Preset[]): string {
  const isShared = presets.some((other) => other !== preset && other.title === preset.title);
  return isShared && preset.path ? `${preset.title} (${preset.name})` : preset.title;
}

export function PresetMenu({ server, recorder }: RecordProps): JSX.Element {
  const chosen = chosenPreset(server, recorder.plan);
  return (
    <Dropdown label="Preset" value={chosen ? labelOf(chosen, server.presets) : ""}>
      {(close) => (
        <Menu close={close}>
          {server.presets.map((preset) => (
            <MenuItem
              key={preset.name}
              isChosen={preset === chosen}
              isDisabled={preset.error !== null}
              hint={
                <span class="cut preset-help">{preset.error ? "has a mistake" : preset.help}</span>
              }
              onChoose={() => {
                recorder.change(changesFor(preset, recorder.plan));
              }}
            >
              {labelOf(preset, server.presets)}
            </MenuItem>
          ))}
          <hr />
          <MenuItem
            onChoose={() => {
              goToPage({ page: "presets", preset: chosen?.name });
            }}
          >
            <Icon name="edit" />
            Edit presets…
          </MenuItem>
        </Menu>
      )}
    </Dropdown>
  );
}

export function RecordBar({ server, recorder }: RecordProps): JSX.Element {
  const bar = useRef<HTMLDivElement>(null);
  const target = describeTarget(recorder.plan);
  return (
    <div class="record-bar" ref={bar}>
      <PresetMenu server={server} recorder={recorder} />
      <Dropdown label="Target" value={target ?? "Choose a target"} class="target">
        {(close) => (
          <form
            class="target-form"
            onSubmit={(event) => {
              event.preventDefault();
              close();
              recorder.start();
            }}
          >
            <TargetPicker server={server} recorder={recorder} />
            <button type="submit" class="primary start" disabled={!target}>
              Start
            </button>
          </form>
        )}
      </Dropdown>
      <button
        type="button"
        class="primary start"
        onClick={() => {
          if (target) recorder.start();
          else bar.current?.querySelector<HTMLElement>(".target")?.click();
        }}
      >
        Start
      </button>
    </div>
  );
}
