// One row of the recorder's table of knobs, as a field.
import type { JSX, TargetedEvent } from "preact";
import type { Knob, Mistake } from "../api/preset_types";
import { Segments } from "../ui/Menu";
import { Prose } from "../ui/Message";
import { EventSearch } from "./EventSearch";
import { Mistakes } from "./Mistakes";

interface Props {
  knob: Knob;
  value: string;
  help?: string;
  mistakes: readonly Mistake[];
  onChange: (value: string) => void;
}

function Control({ knob, value, mistakes, onChange }: Props): JSX.Element {
  const common = {
    id: `knob-${knob.key}`,
    "aria-invalid": mistakes.length > 0,
    autocomplete: "off",
    spellcheck: false,
    placeholder: knob.fallback ?? "",
    value,
    onInput: (event: TargetedEvent<HTMLInputElement | HTMLTextAreaElement>) => {
      onChange(event.currentTarget.value);
    },
  };
  if (knob.form === "text") return <input {...common} />;
  if (knob.form === "switch")
    return (
      <input
        id={common.id}
        type="checkbox"
        checked={value === "yes"}
        onChange={(event) => {
          onChange(event.currentTarget.checked ? "yes" : "");
        }}
      />
    );
  if (knob.form === "choice")
    return (
      <Segments
        label={knob.label}
        choices={knob.choices.map((choice) => [choice, choice] as const)}
        value={value.toLowerCase() || (knob.fallback ?? "")}
        onChange={onChange}
      />
    );
  const lines = value.split("\n");
  return (
    <>
      <textarea {...common} rows={lines.length} wrap="off" />
      {knob.form === "events" && (
        <EventSearch
          chosen={value.split(/[\s,{}]+/)}
          onChoose={(name) => {
            onChange(`${value.trimEnd()}\n${name}`.trimStart());
          }}
        />
      )}
    </>
  );
}

/** The help of a flag, without what only a command line needs. */
function helpOf(knob: Knob): string {
  return knob.help
    .replace(/^with [\w-]+: /, "")
    .replace(/ \(default[^)]*\)/, "")
    .replace(/; repeatable$/, "; one on each line");
}

export function KnobField(props: Props): JSX.Element {
  const { knob } = props;
  return (
    <div class={`knob knob-${knob.form}`}>
      <label for={`knob-${knob.key}`}>{knob.label}</label>
      <div>
        <Control {...props} />
        {props.mistakes.length === 0 && (
          <p class="muted">
            <Prose text={props.help ?? helpOf(knob)} />
          </p>
        )}
        <Mistakes rows={props.mistakes} />
      </div>
    </div>
  );
}
