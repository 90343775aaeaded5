// What the selected instruction does.
import type { JSX } from "preact";
import { LeftOut, parameters } from "../api/client";
import type { Instruction, Listing } from "../api/code_types";
import { useAnswer } from "../api/use_answer";
import { currentAddress } from "../state/address";
import { hasSkid, usualMetric } from "../state/recording";
import { Icon } from "../ui/Icon";
import { addressOf } from "./rows";

export function Reference(props: {
  listing: Listing;
  instruction?: Instruction;
  syntax: string;
}): JSX.Element {
  const { listing, instruction, syntax } = props;
  const question = instruction && {
    bytes: instruction.bytes,
    address: `0x${addressOf(listing, instruction)}`,
    syntax,
  };
  const { data, error, status } = useAnswer(
    "instruction",
    question ? parameters([], question) : null,
  );
  return (
    <footer class="reference" aria-label="Instruction reference" {...status}>
      <div class="explanation">
        {data && (
          <>
            <p>
              <code>{data.mnemonic}</code>
              <span class="purpose">
                {data.summary ?? "Only the decoder's facts are known of this one."}
              </span>
              <span class="tag">{data.extension}</span>
            </p>
            <ul>
              {data.operands.map((operand, index) => (
                <li key={index}>
                  <code>{operand.text}</code> {operand.role}
                </li>
              ))}
              <li>
                <b>Flags</b> {data.flags ?? "untouched"}
              </li>
            </ul>
          </>
        )}
        {!instruction && <p class="muted">No instruction comes from this line.</p>}
        {error && (
          <p class="muted">
            {error instanceof LeftOut
              ? "To stay small, the file explains only the hotter instructions."
              : `${instruction?.text ?? ""} cannot be explained.`}
          </p>
        )}
      </div>
      {hasSkid(currentAddress().get("metric") ?? usualMetric()) && (
        <p class="skid">
          <Icon name="info" />A sample often lands just after the slow instruction, so look above a
          hot row too. The loop’s total is surer.
        </p>
      )}
    </footer>
  );
}
