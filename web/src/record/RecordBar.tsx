// The controls for a new recording, small enough to stay above an open one.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";
import { changesFor, describeTarget } from "./recorder";
import { type RecordProps, TargetPicker } from "./TargetPicker";

export function PresetMenu({ server, recorder }: RecordProps): JSX.Element {
  const chosen = recorder.plan.preset ?? server.presets[0];
  return (
    <Dropdown label="Preset" value={chosen?.title ?? ""}>
      {(close) => (
        <Menu close={close}>
          {server.presets.map((preset) => (
            <MenuItem
              key={preset.name}
              isChosen={preset === chosen}
              hint={preset.help}
              onChoose={() => {
                recorder.change(changesFor(preset, recorder.plan));
              }}
            >
              {preset.title}
            </MenuItem>
          ))}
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
