import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { ServerState } from "../api/server_types";
import { valueIn } from "../presets/draft";
import { Segments } from "../ui/Menu";
import { Prose } from "../ui/Message";
import { HostMenu } from "./HostMenu";
import { HostProcesses, LocalProcesses } from "./ProcessList";
import { type Plan, type Recorder, chosenPreset } from "./recorder";

export interface RecordProps {
  server: ServerState;
  recorder: Recorder;
}

type TextKey = "command" | "folder" | "user" | "cgroup" | "frequency" | "sampleBytes" | "duration";

function Field(props: {
  recorder: Recorder;
  name: TextKey;
  label: string;
  placeholder: string;
}): JSX.Element {
  return (
    <label class={`field field-${props.name}`}>
      <span>{props.label}</span>
      <input
        name={props.name}
        autocomplete="off"
        spellcheck={false}
        placeholder={props.placeholder}
        value={props.recorder.plan[props.name]}
        onInput={(event) => {
          props.recorder.change({ [props.name]: event.currentTarget.value });
        }}
      />
    </label>
  );
}

function CommandFields({ server, recorder }: RecordProps): JSX.Element {
  const line = (
    <Field
      recorder={recorder}
      name="command"
      label="Command line"
      placeholder="./solver input.dat"
    />
  );
  if (recorder.plan.host)
    return (
      <>
        {line}
        <p class="muted">
          <Prose text="It starts in your home folder there, and Stop ends it. For another folder: `cd work && ./solver`" />
        </p>
      </>
    );
  return (
    <>
      {line}
      <Field recorder={recorder} name="folder" label="Run in" placeholder={server.folder ?? ""} />
      <label class="check">
        <input
          type="checkbox"
          checked={recorder.plan.keepsCommand}
          onChange={(event) => {
            recorder.change({ keepsCommand: event.currentTarget.checked });
          }}
        />
        Leave it running after Stop
      </label>
    </>
  );
}

function MachineFields({ server, recorder }: RecordProps): JSX.Element {
  const { host } = recorder.plan;
  return (
    <>
      <p class="muted">
        Every process on {host || "this machine"}, and the kernel.{" "}
        {host && "That needs privilege there, as root has."}
        {!host && !server.root && (
          <Prose text="That needs privilege: start the viewer with `sudo -E dogfish view`." />
        )}
      </p>
      <div class="fields">
        <Field recorder={recorder} name="user" label="Only this user" placeholder="any" />
        <Field recorder={recorder} name="cgroup" label="Only this cgroup" placeholder="any" />
      </div>
    </>
  );
}

export function TargetPicker({ server, recorder }: RecordProps): JSX.Element {
  const { plan, change } = recorder;
  const preset = chosenPreset(server, plan);
  const refused = preset?.refused_targets ?? [];
  const tracesMalloc = !!preset?.traces_malloc;
  const given = (key: string): string => valueIn(preset?.entries ?? [], key);
  const picker = useRef<HTMLDivElement>(null);
  const Processes = plan.host ? HostProcesses : LocalProcesses;
  useEffect(() => picker.current?.querySelector("input")?.focus(), [plan.target, plan.host]);
  return (
    <div class="target-picker" ref={picker}>
      <div class="where">
        <Segments<Plan["target"]>
          label="Target"
          choices={[
            ["command", "A command"],
            ["process", "A running process"],
            ["everything", "Everything"],
          ]}
          disabled={refused}
          value={plan.target}
          onChange={(target) => {
            change({ target });
          }}
        />
        <HostMenu
          host={plan.host}
          onChoose={(host) => {
            change({ host, process: undefined });
          }}
        />
      </div>
      {refused.length > 0 && (
        <p class="muted">
          {tracesMalloc
            ? "Allocations can only be traced in a command that starts here."
            : refused.includes("process")
              ? "Only a command that starts here can be simulated."
              : "Calls can be counted in a command or a process, not in the whole machine."}
        </p>
      )}
      {plan.target === "command" && <CommandFields server={server} recorder={recorder} />}
      {plan.target === "everything" && <MachineFields server={server} recorder={recorder} />}
      {plan.target === "process" && (
        <Processes
          key={plan.host}
          host={plan.host}
          chosen={plan.process}
          onChoose={(process) => {
            change({ process });
          }}
        />
      )}
      <div class="fields">
        <Field
          recorder={recorder}
          name="duration"
          label="Stop after (seconds)"
          placeholder={given("duration") || "no limit"}
        />
        {tracesMalloc ? (
          <Field
            recorder={recorder}
            name="sampleBytes"
            label="Bytes between samples, such as 512k"
            placeholder={given("sample-bytes") || "none: record every allocation"}
          />
        ) : (
          <Field
            recorder={recorder}
            name="frequency"
            label="Samples a second"
            placeholder={given("frequency") || "1000"}
          />
        )}
      </div>
    </div>
  );
}
