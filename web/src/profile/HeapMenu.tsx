// Heaps are never added up, so one is chosen.
import type { JSX } from "preact";
import type { Heap } from "../api/heap_types";
import type { Overview } from "../api/types";
import { type Address, go } from "../state/address";
import { heapOf } from "../state/heap";
import { size } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";

const natureOf = ({ name }: Heap): string =>
  name === "malloc" ? "and new" : name === "mappings" ? "address space of mmap and brk" : "pool";

export function chooseHeap(heap: string): void {
  // Blocks and their numbers are each heap's own.
  go({ heap, block: undefined, start: undefined, end: undefined });
}

export function HeapMenu(props: { address: Address; overview: Overview }): JSX.Element | null {
  const chosen = heapOf(props.address, props.overview);
  const heaps = props.overview.heaps.filter((heap) => heap.blocks || heap === chosen);
  if (!heaps.some((heap) => heap !== chosen)) return null;
  return (
    <Dropdown
      label="Heap"
      showsLabel
      value={chosen?.name ?? "Choose a heap"}
      command="heap"
      class={chosen?.name === "malloc" ? "" : "active"}
    >
      {(close) => (
        <Menu close={close}>
          {heaps.map((heap) => (
            <MenuItem
              key={heap.name}
              isChosen={heap === chosen}
              hint={`peak ${size(heap.peak_bytes, { estimated: heap.sample_bytes > 0 })}`}
              onChoose={() => {
                chooseHeap(heap.name);
              }}
            >
              {heap.name} <span class="muted">{natureOf(heap)}</span>
            </MenuItem>
          ))}
        </Menu>
      )}
    </Dropdown>
  );
}
