// What floats above the page until Escape or a click beside it. A modal dialog keeps the focus
// inside, and gives it back afterwards.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Command, hintOf, useKeys } from "../state/keys";
import { Icon } from "./Icon";
import { clamp } from "./numbers";

export interface Point {
  x: number;
  y: number;
}

const MARGIN = 8;

export function below(element: Element): Point {
  const box = element.getBoundingClientRect();
  return { x: box.left, y: box.bottom + 4 };
}

export function Popover(props: {
  /** Without it, the middle of the page. */
  at?: Point;
  label: string;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const ref = useRef<HTMLDialogElement>(null);
  const { at } = props;
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return undefined;
    const keepInside = (): void => {
      if (!at) return;
      const fit = (start: number, size: number, room: number): string =>
        `${clamp(start, MARGIN, room - size - MARGIN)}px`;
      dialog.style.left = fit(at.x, dialog.offsetWidth, innerWidth);
      dialog.style.top = fit(at.y, dialog.offsetHeight, innerHeight);
    };
    const observer = new ResizeObserver(keepInside);
    dialog.showModal();
    keepInside();
    observer.observe(dialog);
    return () => {
      observer.disconnect();
      dialog.close();
    };
  }, [at]);
  const closeIfBeside = (event: MouseEvent): void => {
    if (event.target !== ref.current) return;
    event.preventDefault();
    props.onClose();
  };
  return (
    <dialog
      ref={ref}
      class={at ? "popover" : "popover modal"}
      aria-label={props.label}
      onCancel={props.onClose}
      onMouseDown={closeIfBeside}
      onContextMenu={(event) => {
        event.preventDefault();
      }}
    >
      {props.children}
    </dialog>
  );
}

/** A button that shows a value, and opens a popover to change it. */
export function Dropdown(props: {
  label: string;
  value: string;
  showsLabel?: boolean;
  command?: Command;
  class?: string;
  children: (close: () => void) => ComponentChildren;
}): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const [at, setAt] = useState<Point | undefined>(undefined);
  const open = (): void => {
    if (button.current) setAt(below(button.current));
  };
  const close = (): void => {
    setAt(undefined);
  };
  useKeys(props.command ? { [props.command]: open } : {});
  return (
    <>
      <button
        ref={button}
        type="button"
        class={`dropdown ${props.class ?? ""}`}
        aria-label={`${props.label}: ${props.value}`}
        aria-haspopup="menu"
        title={props.command ? `${props.label} (${hintOf(props.command)})` : props.label}
        onMouseDown={keepFocus}
        onClick={open}
      >
        {props.showsLabel && <span class="muted">{props.label}</span>}
        <span class="cut">{props.value}</span>
        <Icon name="down" />
      </button>
      {at && (
        <Popover at={at} label={props.label} onClose={close}>
          {props.children(close)}
        </Popover>
      )}
    </>
  );
}

/** For a button that must not take Enter and Space from the table after it was clicked. */
export function keepFocus(event: MouseEvent): void {
  event.preventDefault();
}
