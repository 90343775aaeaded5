// The layout page's part of the address.
import { type Address, go } from "../state/address";

export const LAYOUT_TAB = {
  name: "layout",
  title: "Layout",
  help: "The structs behind hot loads and stores",
};

export const showsLayout = (address: Address): boolean =>
  address.get("view") === LAYOUT_TAB.name && address.get("code") === undefined;

/** Of one function or of all, and at a struct or else the hottest. */
export function showLayout(name?: string, struct?: string): void {
  go({ view: LAYOUT_TAB.name, code: undefined, at: undefined, "layout-of": name, struct });
}
