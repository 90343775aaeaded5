import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { asApiError, post } from "../api/client";
import type { Knobs, Preset, PresetFile } from "../api/preset_types";
import { useAnswer } from "../api/use_answer";
import { amend } from "../state/address";
import { Segments } from "../ui/Menu";
import { showError } from "../ui/Toasts";
import { type Draft, draftOf, requestOf } from "./draft";
import { FileText } from "./FileText";
import { Mistakes } from "./Mistakes";
import { PresetForm } from "./PresetForm";

export function PresetEditor(props: {
  file: PresetFile;
  knobs: Knobs;
  presets: readonly Preset[];
  isAdvanced: boolean;
  unsaved: Draft | undefined;
  onChange: (draft: Draft) => void;
  onDiscard: () => void;
  onSaved: (file: PresetFile) => void;
}): JSX.Element {
  const { file, isAdvanced, onChange } = props;
  const draft = props.unsaved ?? draftOf(file);
  const isNew = draft.revision === null;
  const [isSaving, setIsSaving] = useState(false);
  const answer = useAnswer(
    "preset-draft",
    requestOf(draft, { "new-name": isNew ? draft.newName : undefined }),
  );
  const checked = answer.data ?? { ...file, text: draft.text, mistakes: [], name_mistakes: [] };
  const hasEdits = Object.keys(draft.edits).length > 0;
  const count = checked.mistakes.length + checked.name_mistakes.length;
  const save = (): void => {
    const name = isNew ? draft.newName : file.name;
    setIsSaving(true);
    void post("preset-save", requestOf(draft, { name, revision: draft.revision ?? undefined }))
      .then(props.onSaved, (error: unknown) => {
        showError(asApiError(error));
      })
      .finally(() => {
        setIsSaving(false);
      });
  };
  return (
    <div class="preset-editor" aria-busy={answer.isLoading}>
      <header>
        <h1 class="cut">{file.title}</h1>
        <span class="cut muted">{file.path ?? "Built in. Your changes are saved as a copy."}</span>
        <span class="gap" />
        <Segments
          label="Mode"
          choices={[
            ["simple", "Simple"],
            ["advanced", "Advanced"],
          ]}
          value={isAdvanced ? "advanced" : "simple"}
          onChange={(mode) => {
            amend({ mode });
          }}
        />
      </header>
      <fieldset class="preset-body" disabled={isSaving}>
        <div class="preset-form">
          {!isAdvanced && <Mistakes rows={checked.mistakes.filter((row) => !row.key)} showsLine />}
          {isNew && (
            <section class="knob">
              <label for="preset-name">Save as</label>
              <div>
                <input
                  id="preset-name"
                  autocomplete="off"
                  spellcheck={false}
                  aria-invalid={checked.name_mistakes.length > 0}
                  value={draft.newName}
                  onInput={(event) => {
                    onChange({ ...draft, newName: event.currentTarget.value });
                  }}
                />
                {checked.name_mistakes.length === 0 && (
                  <p class="muted">
                    {props.knobs.folder}/{draft.newName}.ini
                  </p>
                )}
                <Mistakes rows={checked.name_mistakes} />
              </div>
            </section>
          )}
          <PresetForm {...props} knobs={props.knobs.rows} draft={draft} checked={checked} />
        </div>
        {isAdvanced && (
          <FileText
            text={hasEdits ? checked.text : draft.text}
            isBehind={hasEdits && !(answer.data && !answer.isLoading)}
            mistakes={checked.mistakes}
            onChange={(text) => {
              onChange({ ...draft, text, edits: {} });
            }}
          />
        )}
      </fieldset>
      <footer>
        <span class={count || answer.error ? "cut wrong" : "cut muted"} role="status">
          {answer.error ? (
            `Cannot check it: ${answer.error.message}.`
          ) : count ? (
            `${count} ${count === 1 ? "mistake" : "mistakes"} to correct before saving`
          ) : (
            <code>dogfish --preset {isNew ? draft.newName : file.name} -- ./program</code>
          )}
        </span>
        <span class="gap" />
        <button type="button" disabled={!props.unsaved} onClick={props.onDiscard}>
          Discard changes
        </button>
        {!isNew && (
          <button
            type="button"
            onClick={() => {
              onChange({ ...draft, revision: null, newName: `${file.name}-copy` });
            }}
          >
            Make a copy
          </button>
        )}
        <button
          type="button"
          class="primary"
          disabled={isSaving || count > 0 || !(isNew || props.unsaved)}
          onClick={save}
        >
          Save
        </button>
      </footer>
    </div>
  );
}
