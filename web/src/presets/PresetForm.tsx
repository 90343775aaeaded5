import type { JSX } from "preact";
import type { CheckedDraft, Knob, Preset } from "../api/preset_types";
import { type Draft, valueIn } from "./draft";
import { KnobField } from "./KnobField";

export function PresetForm(props: {
  knobs: readonly Knob[];
  presets: readonly Preset[];
  draft: Draft;
  checked: CheckedDraft;
  isAdvanced: boolean;
  onChange: (draft: Draft) => void;
}): JSX.Element {
  const { draft, checked, isAdvanced } = props;
  const valueOf = (knob: Knob): string =>
    draft.edits[knob.key] ?? valueIn(checked.entries, knob.key);
  // Whatever the file sets is shown in either mode, and stays while it is being emptied.
  const shown = props.knobs.filter(
    (knob) =>
      knob.key in draft.edits ||
      valueOf(knob) ||
      ((isAdvanced || knob.simple) && knob.kinds.includes(checked.kind)),
  );
  const kindHelp = props.presets.find((each) => each.name === checked.kind && !each.path)?.help;
  return (
    <>
      {[...new Set(shown.map((knob) => knob.section))].map((section) => (
        <section key={section}>
          {isAdvanced && <h3>[{section}]</h3>}
          {shown
            .filter((knob) => knob.section === section)
            .map((knob) => (
              <KnobField
                key={knob.key}
                knob={knob}
                value={valueOf(knob)}
                help={knob.key === "kind" ? kindHelp : undefined}
                mistakes={checked.mistakes.filter((mistake) => mistake.key === knob.key)}
                onChange={(value) => {
                  props.onChange({ ...draft, edits: { ...draft.edits, [knob.key]: value } });
                }}
              />
            ))}
        </section>
      ))}
    </>
  );
}
