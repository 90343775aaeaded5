import type { JSX, TargetedMouseEvent } from "preact";

const PATHS = {
  down: "M4.5 6.5 8 10l3.5-3.5",
  up: "M4.5 9.5 8 6l3.5 3.5",
  right: "M6.5 4.5 10 8l-3.5 3.5",
  back: "M13 8H3m4-4L3 8l4 4",
  close: "m4.5 4.5 7 7m0-7-7 7",
  check: "m3.5 8.5 3 3 6-7",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0Zm-1.2 3.3 3.2 3.2",
  warning: "M8 2.2 14.3 13.3H1.7ZM8 6.5v3m0 1.8v.1",
  info: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM8 7.5V11m0-5.8v.1",
  help: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0ZM6.2 6.4C6.3 4.3 9.8 4.3 9.8 6.4 9.8 7.8 8 7.7 8 9.2m0 2v.1",
  theme: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7Z",
  sidebar: "M2 3h12v10H2Zm8 0v10",
  code: "M5.5 4.5 2 8l3.5 3.5m5-7L14 8l-3.5 3.5",
  edit: "m2.5 13.5.7-3.2 7.6-7.6 2.5 2.5-7.6 7.6Z",
  file: "M3.5 2h6l3 3v9h-9Zm2.5 9V9m2 2V6.5m2 4.5V8",
  swap: "M2.5 5.5h11L10.5 2.5m3 8h-11l3 3",
  names: "M3.5 5 1 8l2.5 3m9-6L15 8l-2.5 3M5.7 5h4.6M8 5v6.3",
  more: "M3.5 8h.1M8 8h.1m4.4 0h.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  /** For a switch. */
  isPressed?: boolean;
  onClick: (event: TargetedMouseEvent<HTMLButtonElement>) => void;
}): JSX.Element {
  return (
    <button
      type="button"
      class="plain"
      title={props.label}
      aria-label={props.label}
      aria-pressed={props.isPressed}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}
