// The list of presets, and the editor of one.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { parameters } from "../api/client";
import type { Preset } from "../api/preset_types";
import { useAnswer } from "../api/use_answer";
import { changesFor, chosenPreset } from "../record/recorder";
import type { RecordProps } from "../record/TargetPicker";
import { type Address, amend } from "../state/address";
import { Icon } from "../ui/Icon";
import { moveFocus } from "../ui/Menu";
import { Failure, Loading } from "../ui/Message";
import { showToast } from "../ui/Toasts";
import { type Drafts, useDrafts } from "./draft";
import { PresetEditor } from "./PresetEditor";

function Group(props: {
  title: string;
  presets: Preset[];
  current: string;
  drafts: Drafts;
}): JSX.Element {
  return (
    <>
      <h3>{props.title}</h3>
      {props.presets.map((preset) => (
        <button
          type="button"
          key={preset.name}
          aria-current={preset.name === props.current}
          title={preset.error ?? preset.help}
          onClick={() => {
            amend({ preset: preset.name });
          }}
        >
          <span class="cut">{preset.title}</span>
          {preset.error && <Icon name="warning" />}
          <span class="cut muted">
            {props.drafts.unsaved.has(preset.name) ? <i>unsaved</i> : preset.name}
          </span>
        </button>
      ))}
      {props.presets.length === 0 && <p>None yet. Change a built-in one, and save it.</p>}
    </>
  );
}

/** Reads the file when it is mounted. */
function OpenPreset(
  props: RecordProps & { name: string; isAdvanced: boolean; drafts: Drafts; reload: () => void },
): JSX.Element {
  const { name, drafts, recorder } = props;
  const knobs = useAnswer("knobs", "");
  const file = useAnswer("preset", parameters([], { name }));
  const error = knobs.error ?? file.error;
  if (error) return <Failure error={error} />;
  if (!knobs.data || !file.data) return <Loading what="Reading the preset" />;
  return (
    <PresetEditor
      file={file.data}
      knobs={knobs.data}
      presets={props.server.presets}
      isAdvanced={props.isAdvanced}
      unsaved={drafts.unsaved.get(name)}
      onChange={(draft) => {
        drafts.keep(name, draft);
      }}
      onDiscard={() => {
        drafts.keep(name, undefined);
        props.reload();
      }}
      onSaved={(saved) => {
        drafts.keep(name, undefined);
        recorder.change(changesFor(saved, recorder.plan));
        amend({ preset: saved.name });
        props.reload();
        showToast(`Saved ${saved.path ?? saved.name}. The next recording uses it.`);
      }}
    />
  );
}

export function PresetsPage(
  props: RecordProps & { address: Address; refreshServer: () => void },
): JSX.Element {
  const { server, address } = props;
  const drafts = useDrafts();
  const [loads, setLoads] = useState(0);
  useEffect(props.refreshServer, [loads]);
  const name = address.get("preset") ?? chosenPreset(server, props.recorder.plan)?.name ?? "";
  const own = server.presets.filter((preset) => preset.path);
  const builtIn = server.presets.filter((preset) => !preset.path);
  return (
    <div class="presets">
      <nav class="menu" aria-label="Presets" onKeyDown={moveFocus}>
        <Group title="Built in" presets={builtIn} current={name} drafts={drafts} />
        <Group title="Yours" presets={own} current={name} drafts={drafts} />
      </nav>
      <OpenPreset
        {...props}
        key={`${loads} ${name}`}
        name={name}
        isAdvanced={address.get("mode") === "advanced"}
        drafts={drafts}
        reload={() => {
          setLoads(loads + 1);
        }}
      />
    </div>
  );
}
