import type { ComponentChildren, JSX, TargetedKeyboardEvent } from "preact";
import { stepOf } from "../state/keys";
import { Icon } from "./Icon";
import { keepFocus } from "./Popover";

/** A menu of so many choices gets a search box. */
export const FEWEST_TO_SEARCH = 12;

const PAGE_ITEMS = 10;

/** Moves the focus among the inputs and buttons inside with the arrow keys. */
export function moveFocus(event: TargetedKeyboardEvent<HTMLElement>): void {
  if (!["ArrowUp", "ArrowDown", "PageUp", "PageDown"].includes(event.key)) return;
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button:enabled")];
  const from = items.findIndex((item) => item === document.activeElement);
  items[stepOf(event, from, items.length, PAGE_ITEMS)]?.focus();
  event.preventDefault();
}

export function Menu(props: { close: () => void; children: ComponentChildren }): JSX.Element {
  return (
    <div
      class="menu"
      role="menu"
      onKeyDown={moveFocus}
      onClick={(event) => {
        if (event.target instanceof Element && event.target.closest("button")) props.close();
      }}
    >
      {props.children}
    </div>
  );
}

export function MenuItem(props: {
  onChoose: () => void;
  /** Given only where the item is one of several choices. */
  isChosen?: boolean;
  hint?: ComponentChildren;
  isDisabled?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const isChoice = props.isChosen !== undefined;
  return (
    <button
      type="button"
      role={isChoice ? "menuitemradio" : "menuitem"}
      aria-checked={props.isChosen}
      disabled={props.isDisabled}
      onClick={props.onChoose}
    >
      {isChoice && <Icon name="check" />}
      <span class="cut">{props.children}</span>
      <span class="hint">{props.hint}</span>
    </button>
  );
}

export function Segments<T extends string>(props: {
  label: string;
  choices: readonly (readonly [value: T, title: string])[];
  disabled?: readonly T[];
  value: T;
  onChange: (value: T) => void;
}): JSX.Element {
  return (
    <div class="segments" role="group" aria-label={props.label}>
      {props.choices.map(([value, title]) => (
        <button
          type="button"
          key={value}
          aria-pressed={value === props.value}
          disabled={props.disabled?.includes(value)}
          onMouseDown={keepFocus}
          onClick={() => {
            props.onChange(value);
          }}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
