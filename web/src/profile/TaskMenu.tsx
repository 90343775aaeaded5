// The process and thread menus, with each one's share of the metric in the chosen range.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../api/types";
import { useAnswer } from "../api/use_answer";
import { type Address, go } from "../state/address";
import { ask } from "../state/query";
import { andWhereabouts, taskKey, whereabouts } from "../state/ranks";
import { count, duration, sentence, share, weight } from "../ui/format";
import { FEWEST_TO_SEARCH, Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";
import { barStyle } from "../ui/Share";

const MOST_SHOWN = 200;

const FILTERS = {
  process: {
    kind: "processes",
    label: "Process",
    within: ["host", "rank", "cpu", "zone", "no-zone", "run", "frame", "from", "to"],
  },
  thread: {
    kind: "threads",
    label: "Thread",
    within: ["host", "rank", "cpu", "zone", "no-zone", "run", "frame", "from", "to", "process"],
  },
};

interface Props {
  filter: keyof typeof FILTERS;
  address: Address;
  /** For a choice that is to hold in other recordings too. */
  isByName?: boolean;
}

function mergedByName(tasks: readonly Task[]): Task[] {
  const merged = new Map<string, Task>();
  for (const task of tasks)
    merged.set(task.name, {
      ...task,
      samples: task.samples + (merged.get(task.name)?.samples ?? 0),
    });
  return [...merged.values()].sort((a, b) => b.samples - a.samples);
}

/** The filter's value in words: with the name of its one task, where that is known. */
export function useTaskTitle({ filter, address, isByName }: Props): string | undefined {
  const values = address.all(filter);
  const search = ask(address, { by: filter }, [filter]);
  const { data, isLoading } = useAnswer("tasks", values.length && !isByName ? search : null);
  const task = !isLoading && data?.count === 1 ? data.rows[0] : undefined;
  return task ? `${task.name} (${task.id}${andWhereabouts(task)})` : values.join(", ") || undefined;
}

function Items({ filter, address, isByName }: Props): JSX.Element {
  const { kind, within } = FILTERS[filter];
  const { data, error } = useAnswer("tasks", ask(address, { by: filter }, within));
  const [search, setSearch] = useState("");
  const chosen = address.all(filter);
  const choose = (id?: number | string) => (): void => {
    go({ thread: undefined, [filter]: id });
  };
  const tasks = data && (isByName ? mergedByName(data.rows) : data.rows);
  const found = tasks?.filter((task) =>
    `${task.name} ${task.id} ${task.process} ${whereabouts(task)}`
      .toLowerCase()
      .includes(search.toLowerCase()),
  );
  const unlisted =
    data && found ? data.count - data.rows.length + Math.max(0, found.length - MOST_SHOWN) : 0;
  const hasProcesses = data?.rows.some((task) => task.pid !== data.rows[0]?.pid);
  return (
    <>
      <MenuItem
        isChosen={!chosen.length}
        hint={
          data &&
          (data.period_ns ? duration(data.samples * data.period_ns) : weight(data.samples, data))
        }
        onChoose={choose()}
      >
        All {kind}
      </MenuItem>
      {data && data.count >= FEWEST_TO_SEARCH && (
        <input
          type="search"
          aria-label={`Search ${kind}`}
          placeholder={`Search ${count(data.count)} ${kind}`}
          onInput={(event) => {
            setSearch(event.currentTarget.value);
          }}
        />
      )}
      <hr />
      {data &&
        found?.slice(0, MOST_SHOWN).map((task) => (
          <MenuItem
            key={taskKey(task.id, task)}
            isChosen={[taskKey(task.id, task), String(task.id), task.name].some((key) =>
              chosen.includes(key),
            )}
            hint={
              <>
                <span class="meter" style={barStyle(task.samples, data.samples)} />
                <span class="number">{share(task.samples, data.samples)}</span>
              </>
            }
            onChoose={choose(isByName ? task.name : taskKey(task.id, task))}
          >
            {task.name}{" "}
            <span class="muted" hidden={isByName}>
              {task.id}
              {filter === "thread" && hasProcesses && ` in ${task.process}`}
              {andWhereabouts(task)}
            </span>
          </MenuItem>
        ))}
      {unlisted > 0 && <p>{count(unlisted)} lighter ones are not listed.</p>}
      {error && <p>{sentence(error.message)}</p>}
    </>
  );
}

export function TaskMenu(props: Props): JSX.Element {
  const { kind, label } = FILTERS[props.filter];
  const title = useTaskTitle(props);
  return (
    <Dropdown
      label={label}
      value={title ?? `All ${kind}`}
      command={props.filter}
      class={title ? "active" : ""}
    >
      {(close) => (
        <Menu close={close}>
          <Items {...props} />
        </Menu>
      )}
    </Dropdown>
  );
}
