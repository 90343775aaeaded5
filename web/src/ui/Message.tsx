// What stands where there is nothing else to show: empty, loading and error states.
import type { ComponentChildren, JSX } from "preact";
import { type ApiError, LeftOut } from "../api/client";
import { sentence } from "./format";
import { Icon, type IconName } from "./Icon";

/** Text in which commands stand between backquotes. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Message(props: {
  icon: IconName;
  title: string;
  detail?: string | null;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="message" role={props.icon === "warning" ? "alert" : "status"}>
      <Icon name={props.icon} />
      <h2>
        <Prose text={props.title} />
      </h2>
      {props.detail && (
        <p>
          <Prose text={props.detail} />
        </p>
      )}
      {props.children}
    </div>
  );
}

export function Failure(props: { error: ApiError; children?: ComponentChildren }): JSX.Element {
  return (
    <Message
      icon={props.error instanceof LeftOut ? "info" : "warning"}
      title={sentence(props.error.message)}
      detail={props.error.remedy}
    >
      {props.children}
    </Message>
  );
}

export function Loading({ what }: { what: string }): JSX.Element {
  return (
    <div class="message loading" role="status" aria-busy="true">
      <span class="spinner" />
      <p>{what}…</p>
    </div>
  );
}
