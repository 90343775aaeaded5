// The dialog that picks any number of recordings to compare, their order and their sizes.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { ServerState } from "../api/server_types";
import { MINING } from "../state/query";
import { IconButton } from "../ui/Icon";
import { Loading } from "../ui/Message";
import { Popover } from "../ui/Popover";
import { type Subject, compare } from "./address";
import { type Choice, oldestFirst, useChoices } from "./files";

interface Pick {
  file: string;
  size: string;
}

function Order({
  picks,
  onChange,
}: {
  picks: Pick[];
  onChange: (picks: Pick[]) => void;
}): JSX.Element {
  const hasSizes = picks.some(({ size }) => size.trim());
  return (
    <ol aria-label="Order">
      {picks.map((pick, index) => (
        <li key={`${index} ${pick.file}`}>
          <span class="muted">
            {index === 0 ? "Before" : index === picks.length - 1 ? "After" : index + 1}
          </span>
          <span class="cut" title={pick.file}>
            {pick.file}
          </span>
          <input
            aria-label={`Size of ${pick.file}`}
            placeholder="Size"
            required={hasSizes}
            pattern="[^,]*"
            value={pick.size}
            onInput={(event) => {
              onChange(picks.with(index, { ...pick, size: event.currentTarget.value }));
            }}
          />
          {index > 0 && (
            <IconButton
              icon="up"
              label={`Move ${pick.file} up`}
              onClick={() => {
                onChange(picks.toSpliced(index, 1).toSpliced(index - 1, 0, pick));
              }}
            />
          )}
        </li>
      ))}
    </ol>
  );
}

function Form(props: { choices: Choice[]; subject?: Subject; onClose: () => void }): JSX.Element {
  const { choices, subject } = props;
  const sizes = subject?.sizes?.split(",") ?? [];
  const files =
    subject?.files ??
    choices
      .slice(0, 2)
      .map(({ name }) => name)
      .reverse();
  const [picks, setPicks] = useState(files.map((file, at) => ({ file, size: sizes[at] ?? "" })));
  const toggle = (file: string): void => {
    const others = picks.filter((pick) => pick.file !== file);
    const place = oldestFirst([...others.map((pick) => pick.file), file], choices).indexOf(file);
    setPicks(
      others.length < picks.length ? others : others.toSpliced(place, 0, { file, size: "" }),
    );
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    const typed = picks.map(({ size }) => size.trim()).filter(Boolean);
    const files = picks.map(({ file }) => file);
    props.onClose();
    compare(
      { files, sizes: typed.join(",") || undefined, elementBytes: subject?.elementBytes },
      MINING,
    );
  };
  return (
    <form class="chooser" onSubmit={submit}>
      <header>
        <h2>Compare recordings</h2>
        <IconButton icon="close" label="Close" onClick={props.onClose} />
      </header>
      <ul aria-label="Recordings">
        {choices.map(({ name, hint }) => (
          <li key={name}>
            <label class="check">
              <input
                type="checkbox"
                checked={picks.some(({ file }) => file === name)}
                onChange={() => {
                  toggle(name);
                }}
              />
              <span class="cut">{name}</span>
              <span class="muted">{hint}</span>
            </label>
          </li>
        ))}
      </ul>
      <Order picks={picks} onChange={setPicks} />
      <footer>
        <p class="muted">
          {choices.length < 2
            ? "A comparison needs two recordings in this folder."
            : "Three or more show a trend. With the problem’s size for each, such as 4k or 32KiB and rising, they show growth."}
        </p>
        <button type="submit" class="primary" disabled={picks.length < 2}>
          Compare
        </button>
      </footer>
    </form>
  );
}

export function Chooser(props: {
  server: ServerState;
  /** What is picked to begin with; by default the two newest. */
  subject?: Subject;
  onClose: () => void;
}): JSX.Element {
  const choices = useChoices(props.server);
  return (
    <Popover label="Compare recordings" onClose={props.onClose}>
      {choices ? <Form choices={choices} {...props} /> : <Loading what="Listing" />}
    </Popover>
  );
}

export function ChooserButton(props: {
  server: ServerState;
  subject?: Subject;
  class: string;
  children: ComponentChildren;
}): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const show = (opens: boolean) => (): void => {
    setOpen(opens);
  };
  return (
    <>
      <button type="button" class={props.class} aria-haspopup="dialog" onClick={show(true)}>
        {props.children}
      </button>
      {isOpen && <Chooser server={props.server} subject={props.subject} onClose={show(false)} />}
    </>
  );
}
