// What can be done with a function, by right click or by key.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Named } from "../api/types";
import { isLive } from "../snapshot/manifest";
import { currentAddress } from "../state/address";
import { type Command, type Handlers, hintOf } from "../state/keys";
import { OPERATORS, type Operator, mine } from "../state/query";
import { VIEWS, reveal, showCode, viewOf } from "../state/selection";
import { Menu, MenuItem } from "../ui/Menu";
import { type Point, Popover } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";

interface Opened {
  target: Named;
  at: Point;
}

const COMMANDS = isLive ? (Object.entries(OPERATORS) as [Command, Operator][]) : [];

let open: ((opened: Opened) => void) | undefined;

export function openFunctionMenu(target: Named, at: Point): void {
  open?.({ target, at });
}

export function onContextMenu(target: Named): (event: MouseEvent) => void {
  return (event) => {
    event.preventDefault();
    openFunctionMenu(target, { x: event.clientX, y: event.clientY });
  };
}

/** The keys of data mining. */
export function miningKeys(target: Named | undefined): Handlers {
  const run = (operator: Operator) => (): void => {
    mine(operator, target);
  };
  return Object.fromEntries(COMMANDS.map(([command, operator]) => [command, run(operator)]));
}

export function MiningItems({ target }: { target: Named }): JSX.Element {
  return (
    <>
      {COMMANDS.filter(([, operator]) => operator.subject?.(target) !== "").map(
        ([command, operator]) => (
          <MenuItem
            key={command}
            hint={<kbd>{hintOf(command)}</kbd>}
            onChoose={() => {
              mine(operator, target);
            }}
          >
            {operator.command[0]}{" "}
            {operator.subject && (
              <b class="subject cut">
                <ShortName name={operator.subject(target)} />
              </b>
            )}{" "}
            {operator.command[1]}
          </MenuItem>
        ),
      )}
    </>
  );
}

function Items({ target }: { target: Named }): JSX.Element {
  const others = VIEWS.filter(
    (view) => ["heavy", "tree", "flame"].includes(view.name) && view !== viewOf(currentAddress()),
  );
  return (
    <>
      <MenuItem
        hint={<kbd>{hintOf("code")}</kbd>}
        onChoose={() => {
          showCode(target.id);
        }}
      >
        Open the code
      </MenuItem>
      {isLive && <hr />}
      <MiningItems target={target} />
      <hr />
      {others.map((view) => (
        <MenuItem
          key={view.name}
          onChoose={() => {
            reveal(target.id, view);
          }}
        >
          Show in {view.title}
        </MenuItem>
      ))}
      {isSecureContext && (
        <MenuItem onChoose={() => void navigator.clipboard.writeText(target.name)}>
          Copy the name
        </MenuItem>
      )}
    </>
  );
}

export function FunctionMenuHost(): JSX.Element | null {
  const [opened, setOpened] = useState<Opened | undefined>(undefined);
  open = setOpened;
  const close = (): void => {
    setOpened(undefined);
  };
  if (!opened) return null;
  return (
    <Popover at={opened.at} label={opened.target.name} onClose={close}>
      <Menu close={close}>
        <Items target={opened.target} />
      </Menu>
    </Popover>
  );
}
