import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type ApiError, asApiError, get, parameters, post } from "../api/client";
import type { Process } from "../api/server_types";
import { count, sentence } from "../ui/format";
import { moveFocus } from "../ui/Menu";
import { Prose } from "../ui/Message";

const FIRST_REFRESH_MS = 300;
const REFRESH_MS = 2000;
const MOST_SHOWN = 200;

/** `load` is the share of one core that it used since the last look. */
type Running = Process & { load?: number };

interface Listing {
  rows?: Running[];
  error?: ApiError;
}

interface Props {
  host: string;
  chosen?: Process;
  onChoose: (process: Process) => void;
}

function useProcesses(): Listing {
  const [seen, setSeen] = useState<Listing & { atMs?: number; looks: number }>({ looks: 0 });
  useEffect(() => {
    const look = async (): Promise<void> => {
      const { rows } = await get("processes");
      const atMs = performance.now();
      const before = new Map(seen.rows?.map((row, rank) => [row.pid, { rank, cpuNs: row.cpu_ns }]));
      const measured = rows.map((row): Running => {
        const old = before.get(row.pid);
        return { ...row, load: old && (row.cpu_ns - old.cpuNs) / 1e6 / (atMs - (seen.atMs ?? 0)) };
      });
      // Once it is sorted by load, rows stay where they are, so that they can be clicked.
      const rank = (row: Running): number =>
        seen.looks > 1 ? (before.get(row.pid)?.rank ?? rows.length) : -(row.load ?? 0);
      measured.sort((a, b) => rank(a) - rank(b) || b.cpu_ns - a.cpu_ns);
      setSeen({ rows: measured, atMs, looks: seen.looks + 1 });
    };
    const timer = setTimeout(
      () =>
        void look().catch((error: unknown) => {
          setSeen({ error: asApiError(error), looks: 2 });
        }),
      [0, FIRST_REFRESH_MS][seen.looks] ?? REFRESH_MS,
    );
    return () => {
      clearTimeout(timer);
    };
  }, [seen]);
  return seen;
}

function ProcessList(
  props: Props & Listing & { figure: (row: Running) => string; children?: ComponentChildren },
): JSX.Element {
  const { rows, error } = props;
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const found = rows?.filter((row) =>
    `${row.pid} ${row.name} ${row.command}`.toLowerCase().includes(wanted),
  );
  return (
    <div class="processes" onKeyDown={moveFocus}>
      <div class="search-row">
        <input
          type="search"
          aria-label="Search processes"
          placeholder="Search by name, command line or pid"
          value={search}
          onInput={(event) => {
            setSearch(event.currentTarget.value);
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || found?.[0]?.pid === props.chosen?.pid) return;
            event.preventDefault();
            if (found?.[0]) props.onChoose(found[0]);
          }}
        />
        {props.children}
      </div>
      <div class="list" role="listbox" aria-label="Processes">
        {found?.slice(0, MOST_SHOWN).map((row) => (
          <button
            type="button"
            role="option"
            key={row.pid}
            aria-selected={row.pid === props.chosen?.pid}
            onClick={() => {
              props.onChoose(row);
            }}
          >
            <span class="number muted">{row.pid}</span>
            <b class="cut">{row.name}</b>
            <span class="cut muted">{row.command}</span>
            <span class="number">{props.figure(row)}</span>
          </button>
        ))}
        {found && found.length > MOST_SHOWN && (
          <p>{count(found.length - MOST_SHOWN)} more: search to find them.</p>
        )}
        {found?.length === 0 && <p>No process that you may profile matches.</p>}
        {props.host && !rows && !error && <p role="status">Asking {props.host}…</p>}
        {error && (
          <p role="alert">
            {sentence(error.message)} <Prose text={error.remedy ?? ""} />
          </p>
        )}
      </div>
    </div>
  );
}

export function LocalProcesses(props: Props): JSX.Element {
  const listing = useProcesses();
  const figure = (row: Running): string => (row.load ? `${(100 * row.load).toFixed(0)}% CPU` : "");
  return <ProcessList {...props} {...listing} figure={figure} />;
}

/** Each look is a login, so there is one to begin with and then only on request. */
export function HostProcesses(props: Props): JSX.Element {
  const [listing, setListing] = useState<Listing | undefined>(undefined);
  const { host } = props;
  useEffect(() => {
    if (listing) return;
    void post("host-processes", parameters([], { host })).then(
      ({ rows }) => {
        setListing({ rows: rows.sort((a, b) => b.cpu_ns - a.cpu_ns || b.pid - a.pid) });
      },
      (error: unknown) => {
        setListing({ error: asApiError(error) });
      },
    );
  }, [host, listing]);
  const figure = (row: Running): string =>
    row.cpu_ns ? `${count(row.cpu_ns / 1e9)} s of CPU` : "";
  return (
    <ProcessList {...props} {...listing} figure={figure}>
      <button
        type="button"
        disabled={!listing}
        onClick={() => {
          setListing(undefined);
        }}
      >
        Refresh
      </button>
    </ProcessList>
  );
}
