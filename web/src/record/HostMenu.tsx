// Where to record: here, or on a host that is typed, in ssh's config, or announced.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../api/use_answer";
import { count, sentence } from "../ui/format";
import { MenuItem, moveFocus } from "../ui/Menu";
import { Prose } from "../ui/Message";
import { Dropdown } from "../ui/Popover";

const MOST_SHOWN = 100;

interface Props {
  /** Empty for this machine. */
  host: string;
  onChoose: (host: string) => void;
}

interface Offer {
  host: string;
  hint?: string;
}

function Offers(props: Props & { offers: readonly Offer[] }): JSX.Element {
  const more = props.offers.length - MOST_SHOWN;
  return (
    <>
      {props.offers.slice(0, MOST_SHOWN).map(({ host, hint }) => (
        <MenuItem
          key={`${host} ${hint ?? ""}`}
          isChosen={host === props.host}
          hint={hint && <bdi class="cut">{hint}</bdi>}
          onChoose={() => {
            props.onChoose(host);
          }}
        >
          {host || "This machine"}
        </MenuItem>
      ))}
      {more > 0 && <p>{count(more)} more: type to find them.</p>}
    </>
  );
}

/** The network is asked only while this is open. */
function Announced(props: Props & { matches: (offer: Offer) => boolean }): JSX.Element {
  const { data, error } = useAnswer("announced-hosts", "");
  const offers = data?.rows
    .map((row) => ({ host: row.target, hint: row.name + (row.dogfish ? " · dogfish" : "") }))
    .filter(props.matches);
  return (
    <>
      <h3>Announced on the network</h3>
      {offers && <Offers {...props} offers={offers} />}
      {!data && !error && <p role="status">Listening…</p>}
      {offers?.length === 0 && <p>{data?.rows.length ? "None matches." : "None was heard."}</p>}
      {!!data?.unresolved && <p>Left out: {count(data.unresolved)} whose address did not come.</p>}
      {error && (
        <p>
          <Prose text={`${sentence(error.message)} ${error.remedy ?? ""}`} />
        </p>
      )}
    </>
  );
}

function Choices(props: Props): JSX.Element {
  const [text, setText] = useState("");
  const typed = text.trim();
  const matches = (offer: Offer): boolean =>
    `${offer.host} ${offer.hint ?? ""}`.toLowerCase().includes(typed.toLowerCase());
  const configured = useAnswer("configured-hosts", "")
    .data?.rows.map((host) => ({ host }))
    .filter(matches);
  const first = typed ? [typed] : [...new Set(["", props.host])];
  const others = first.filter((host) => !configured?.some((offer) => offer.host === host));
  return (
    <div class="menu host-menu" role="menu" onKeyDown={moveFocus}>
      <input
        aria-label="Host name"
        autocomplete="off"
        spellcheck={false}
        placeholder="Type a host, or user@host"
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          props.onChoose(typed || props.host);
        }}
      />
      <Offers {...props} offers={others.map((host) => ({ host }))} />
      {!!configured?.length && (
        <>
          <h3>From ssh&apos;s config</h3>
          <Offers {...props} offers={configured} />
        </>
      )}
      <Announced {...props} matches={matches} />
    </div>
  );
}

export function HostMenu(props: Props): JSX.Element {
  return (
    <Dropdown label="On" showsLabel value={props.host || "This machine"} class="host">
      {(close) => (
        <Choices
          host={props.host}
          onChoose={(host) => {
            close();
            if (host !== props.host) props.onChoose(host);
          }}
        />
      )}
    </Dropdown>
  );
}
