// What can be done with the selected function: in the page's last line, by key and by right click.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DiffFunction } from "../api/diff_types";
import { useAnswer } from "../api/use_answer";
import { MiningItems, miningKeys } from "../profile/FunctionMenu";
import { useKeys } from "../state/keys";
import { selectionOf } from "../state/selection";
import { baseName, place } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { type Point, Popover, below, keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { type Compared, askCompared, openFunction } from "./address";

const NAME_LENGTH = 80;

let show: ((at: Point) => void) | undefined;

export function showMenuAt({ x, y }: Point): void {
  show?.({ x, y });
}

function Items({ found, ...compared }: Compared & { found: DiffFunction }): JSX.Element {
  const [target] = found.functions;
  return (
    <>
      {compared.subject.files.map((file, side) => (
        <MenuItem
          key={side}
          isDisabled={found.ids[side] === null}
          onChoose={() => {
            openFunction(compared, target.id, side);
          }}
        >
          Open in {baseName(file)}
        </MenuItem>
      ))}
      <hr />
      <MiningItems target={target} />
      <hr />
      <MenuItem onChoose={() => void navigator.clipboard.writeText(target.name)}>
        Copy the name
      </MenuItem>
    </>
  );
}

export function SelectionBar({ hint, ...compared }: Compared & { hint: string }): JSX.Element {
  const id = selectionOf(compared.address)?.id;
  const search = id === undefined ? null : askCompared(compared, { function: id });
  const { data, isLoading } = useAnswer("diff-function", search);
  const target = data?.functions[0];
  const [at, setAt] = useState<Point | undefined>(undefined);
  show = setAt;
  const open = (side?: number) => (): void => {
    if (id !== undefined) openFunction(compared, id, side);
  };
  const close = (): void => {
    setAt(undefined);
  };
  useKeys({
    ...miningKeys(isLoading ? undefined : target),
    code: open(),
    openBefore: open(0),
    menu() {
      const name = document.querySelector(".selection-bar b");
      if (name) setAt(below(name));
    },
  });
  if (!data || !target) return <p class="footnote selection-bar">{hint}</p>;
  const { files } = compared.subject;
  return (
    <div class="footnote selection-bar" aria-busy={isLoading}>
      <b class="cut" title={target.name}>
        <ShortName name={target.name} length={NAME_LENGTH} />
      </b>
      <span class="cut">
        {[target.module, place(target.file, target.line)].filter(Boolean).join(" · ")}
      </span>
      <span class="gap" />
      {[0, files.length - 1].map((side) => (
        <button
          key={side}
          type="button"
          disabled={data.ids[side] === null}
          title={data.ids[side] === null ? "It has no cost there" : side ? "Enter" : "b"}
          onMouseDown={keepFocus}
          onClick={open(side)}
        >
          Open in {baseName(files[side] ?? "")}
        </button>
      ))}
      {at && !isLoading && (
        <Popover at={at} label={target.name} onClose={close}>
          <Menu close={close}>
            <Items found={data} {...compared} />
          </Menu>
        </Popover>
      )}
    </div>
  );
}
