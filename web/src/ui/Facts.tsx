import { Fragment, type JSX } from "preact";

/** One without a value is left out. */
export type Fact = readonly [name: string, value: string | null | false | undefined];

export function Facts({ facts }: { facts: readonly Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {facts.map(
        ([name, value]) =>
          value && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value.split(/(?<=[|/])/).map((part) => [part, <wbr />])}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
