import type { ComponentChildren, JSX } from "preact";
import { isLive } from "../snapshot/manifest";

/** A name that leads to a filter or to another page. In a snapshot it is only the name. */
export function LiveLink(props: {
  title?: string;
  onClick: () => void;
  children: ComponentChildren;
}): JSX.Element {
  return isLive ? <button type="button" class="link" {...props} /> : <>{props.children}</>;
}
