// The switch between short C++ names and the compiler's own.
import { type JSX, createContext } from "preact";
import { type Address, amend } from "../state/address";
import { useKeys } from "../state/keys";
import { IconButton } from "./Icon";

export const FullNamesContext = createContext(false);

export const wantsFullNames = (address: Address): boolean => address.get("names") === "full";

export function NamesSwitch({ address }: { address: Address }): JSX.Element {
  const isOn = wantsFullNames(address);
  const fullNames = (): void => {
    amend({ names: isOn ? undefined : "full" });
  };
  useKeys({ fullNames });
  return <IconButton icon="names" label="Full names (F)" isPressed={isOn} onClick={fullNames} />;
}
