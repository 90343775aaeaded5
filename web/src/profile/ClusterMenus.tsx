// The host and rank menus.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Cluster } from "../api/rank_types";
import { type Address, go } from "../state/address";
import { count } from "../ui/format";
import { FEWEST_TO_SEARCH, Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";

const MOST_SHOWN = 200;
const RANK_LIST = /^\d+(-\d+)?(,\d+(-\d+)?)*$/;

interface Choice {
  value: string;
  title: string;
  hint: string;
}

interface Props {
  filter: "host" | "rank";
  chosen: string;
  choices: Choice[];
}

function Items({ filter, chosen, choices, close }: Props & { close: () => void }): JSX.Element {
  const [typed, setTyped] = useState("");
  const choose = (value?: string): void => {
    go({ [filter]: value, process: undefined, thread: undefined });
  };
  const list = typed.replaceAll(" ", "");
  const isList = filter === "rank" && RANK_LIST.test(list) && /\D/.test(list);
  const found = isList
    ? [{ value: list, title: `Ranks ${list}`, hint: "" }]
    : choices.filter(({ title, hint }) =>
        `${title} ${hint}`.toLowerCase().includes(typed.toLowerCase()),
      );
  const item = (value: string | undefined, title: string, hint: string): JSX.Element => (
    <MenuItem
      key={title}
      isChosen={chosen === (value ?? "")}
      hint={hint}
      onChoose={() => {
        choose(value);
      }}
    >
      {title}
    </MenuItem>
  );
  return (
    <Menu close={close}>
      {item(undefined, `All ${filter}s`, count(choices.length))}
      {(filter === "rank" || choices.length >= FEWEST_TO_SEARCH) && (
        <input
          type="search"
          aria-label={`Search ${filter}s`}
          placeholder={filter === "rank" ? "A rank, or several: 0,4-7" : "Search hosts"}
          onInput={(event) => {
            setTyped(event.currentTarget.value);
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || !typed || !found[0]) return;
            event.preventDefault();
            choose(found[0].value);
            close();
          }}
        />
      )}
      <hr />
      {found.slice(0, MOST_SHOWN).map(({ value, title, hint }) => item(value, title, hint))}
      {found.length > MOST_SHOWN && (
        <p>Type to find the {count(found.length - MOST_SHOWN)} others.</p>
      )}
      {!found.length && <p>None matches.</p>}
    </Menu>
  );
}

function ChoiceMenu(props: Omit<Props, "choices"> & { list: () => Choice[] }): JSX.Element {
  const { filter, chosen } = props;
  const label = filter === "rank" ? "Rank" : "Host";
  const value = filter === "rank" ? `${/\D/.test(chosen) ? "Ranks" : "Rank"} ${chosen}` : chosen;
  return (
    <Dropdown label={label} value={chosen ? value : `All ${filter}s`} class={chosen && "active"}>
      {(close) => <Items filter={filter} chosen={chosen} choices={props.list()} close={close} />}
    </Dropdown>
  );
}

function listHosts({ hosts, ranks }: Cluster): Choice[] {
  const counts = hosts.map(() => 0);
  for (const [, host] of ranks) counts[host] = (counts[host] ?? 0) + 1;
  return hosts.map((name, host) => ({
    value: name,
    title: name,
    hint: ranks.length ? count(counts[host] ?? 0, "rank") : "",
  }));
}

/** Those of the chosen host, if there is one. */
function listRanks({ hosts, ranks }: Cluster, chosenHost: string): Choice[] {
  const only = hosts.indexOf(chosenHost);
  return ranks
    .filter(([, host]) => only < 0 || host === only)
    .map(([rank, host]) => ({
      value: String(rank),
      title: `Rank ${rank}`,
      hint: hosts.length > 1 ? (hosts[host] ?? "") : "",
    }));
}

export function ClusterMenus(props: { address: Address; cluster: Cluster }): JSX.Element {
  const { address, cluster } = props;
  const host = address.all("host").join();
  return (
    <>
      {cluster.hosts.length > 1 && (
        <ChoiceMenu filter="host" chosen={host} list={() => listHosts(cluster)} />
      )}
      {cluster.ranks.length > 0 && (
        <ChoiceMenu
          filter="rank"
          chosen={address.all("rank").join()}
          list={() => listRanks(cluster, host)}
        />
      )}
    </>
  );
}
