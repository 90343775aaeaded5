// What the cards of the Zones page share.
import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Overview } from "../api/types";
import { type Answer, useAnswer } from "../api/use_answer";
import { isLive } from "../snapshot/manifest";
import { type Address, currentAddress, go } from "../state/address";
import { ZONE_FILTERS } from "../state/pages";
import { askEvents } from "../state/trace";
import { limitOf } from "../summary/Card";
import { duration } from "../ui/format";
import { DarkContext } from "../ui/theme";
import { zoneFill } from "./colours";

export interface CardProps {
  address: Address;
  overview: Overview;
}

/** A view of `dogfish report`, whose shape the caller knows. */
export function useZoneReport<T>(
  address: Address,
  view: string,
  filters = ZONE_FILTERS,
): Answer<T> {
  const limit = limitOf(address, view, view === "zones" ? 16 : undefined);
  return useAnswer("report", askEvents(address, { view, limit }, filters)) as Answer<T>;
}

export const measured = (timeNs: number | null): string =>
  timeNs === null ? "–" : duration(timeNs);

/** The first column takes the room that the numbers leave. */
export function Head({ name, numbers }: { name: string; numbers: readonly string[] }): JSX.Element {
  return (
    <thead>
      <tr>
        <th>{name}</th>
        {numbers.map((title) => (
          <th key={title} class="number">
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}

/** A zone in its colour, which sets the filter or clears it. What is no zone stays plain. */
export function ZoneName(props: { name: string; overview: Overview; aside?: string }): JSX.Element {
  const { name } = props;
  const isDark = useContext(DarkContext);
  const number = props.overview.zones.names.indexOf(name);
  const isChosen = currentAddress().all("zone").includes(name);
  if (number < 0) return <span class="muted">{name}</span>;
  const content = (
    <>
      <span
        class="key"
        style={{ background: zoneFill(props.overview.zones.names, number, isDark) }}
      />
      <span class="cut">
        <span class="name">{name}</span> <span class="muted">{props.aside}</span>
      </span>
    </>
  );
  if (!isLive) return <span class="opener zone-name">{content}</span>;
  return (
    <button
      type="button"
      class="opener zone-name"
      aria-pressed={isChosen}
      title={isChosen ? "Clear this filter" : `Narrow every view to ${name}`}
      onClick={() => {
        go({ zone: isChosen ? undefined : name, "no-zone": undefined });
      }}
    >
      {content}
    </button>
  );
}
