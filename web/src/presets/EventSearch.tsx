import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { parameters } from "../api/client";
import { useAnswer } from "../api/use_answer";
import { sentence } from "../ui/format";
import { Icon } from "../ui/Icon";
import { moveFocus } from "../ui/Menu";

export function EventSearch(props: {
  chosen: readonly string[];
  onChoose: (name: string) => void;
}): JSX.Element {
  const [words, setWords] = useState("");
  const { data, error, status } = useAnswer(
    "event-search",
    words.trim() ? parameters([], { words }) : null,
  );
  return (
    <div class="event-search" onKeyDown={moveFocus} {...status}>
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search events"
          placeholder="Search events: cache, fault, branch…"
          spellcheck={false}
          value={words}
          onInput={(event) => {
            setWords(event.currentTarget.value);
          }}
        />
      </label>
      {(data ?? error) && (
        <div class="list found-events">
          {data?.rows.map((row) => (
            <button
              type="button"
              key={row.name}
              title={row.description}
              aria-pressed={props.chosen.includes(row.name)}
              onClick={() => {
                if (!props.chosen.includes(row.name)) props.onChoose(row.name);
              }}
            >
              <Icon name="check" />
              <code class="cut">{row.name}</code>
              <span class="muted">{row.source}</span>
              <span class="cut muted about">{row.description}</span>
              {row.absence && <span class="cut about absent">Not available: {row.absence}</span>}
            </button>
          ))}
          {error && <p>{sentence(error.message)}</p>}
          {data?.count === 0 && <p>No event has that in its name or description.</p>}
          {data && data.count > data.rows.length && (
            <p>{data.count - data.rows.length} more. Add a word to narrow them.</p>
          )}
        </div>
      )}
    </div>
  );
}
