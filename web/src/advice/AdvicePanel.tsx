// All advice on a recording, beside whichever view is open, and the button that shows it.
import type { JSX } from "preact";
import type { Advice } from "../api/advice_types";
import { showsLayout } from "../layout/address";
import { type Address, amend } from "../state/address";
import { useKeys } from "../state/keys";
import { pageOf } from "../state/pages";
import { showCode } from "../state/selection";
import { classes, place } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Failure, Prose } from "../ui/Message";
import { keepFocus } from "../ui/Popover";
import { ShortName } from "../ui/ShortName";
import { AdviceMark, Ceiling, Explanation } from "./Piece";
import type { AdviceAnswer } from "./use_advice";

/** With "idle" it shows beside a view of stacks, until a function is chosen. */
export function showsAdvice(address: Address): boolean {
  if (address.get("advice") !== "idle") return address.get("advice") === "1";
  return !pageOf(address) && !showsLayout(address) && !address.only(["code", "select"]).length;
}

export function AdviceButton(props: { address: Address; answer: AdviceAnswer }): JSX.Element {
  const isShown = showsAdvice(props.address);
  const pieces = props.answer.data?.rows.length ?? 0;
  const toggle = (): void => {
    amend({ advice: isShown ? undefined : 1 });
  };
  useKeys({ advice: toggle });
  return (
    <button
      type="button"
      class={classes("advice-button", { "has-advice": pieces > 0 })}
      title="Why it is slow, and what to do (!)"
      aria-pressed={isShown}
      onMouseDown={keepFocus}
      onClick={toggle}
    >
      Advice {pieces > 0 && <span class="advice-mark">{pieces}</span>}
    </button>
  );
}

function Where({ advice }: { advice: Advice }): JSX.Element {
  const id = advice.function_id;
  if (id === null) return <p class="advice-place muted">{advice.module ?? "The whole run"}</p>;
  return (
    <button
      type="button"
      class="advice-place link"
      title="Show the code"
      onMouseDown={keepFocus}
      onClick={() => {
        showCode(id, advice.line ? `line-${advice.line}` : undefined);
      }}
    >
      <span class="cut">
        <ShortName name={advice.function ?? ""} />
      </span>
      <span class="muted">{advice.line ? place(advice.file, advice.line) : advice.module}</span>
    </button>
  );
}

export function AdvicePanel({ answer }: { answer: AdviceAnswer }): JSX.Element {
  const { data, error, status } = answer;
  const own = data?.notices.filter((notice) => notice.id.startsWith("advice-")) ?? [];
  return (
    <aside class="advice-panel" aria-label="Advice" {...status}>
      <header>
        <p class="muted">
          <Prose text={data?.caption ?? ""} />
        </p>
        <IconButton
          icon="close"
          label="Close the advice (!)"
          onClick={() => {
            amend({ advice: undefined });
          }}
        />
      </header>
      {error && <Failure error={error} />}
      {data?.rows.map((advice, index) => (
        <article key={index} data-rule={advice.rule}>
          <h3 title={advice.rule}>
            <AdviceMark /> <span class="cut">{advice.title}</span> <Ceiling advice={advice} />
          </h3>
          <Where advice={advice} />
          <Explanation advice={advice} />
        </article>
      ))}
      {own.map((notice) => (
        <p key={notice.id} class="advice-note muted">
          <Prose text={`${notice.message} ${notice.remedy ?? ""}`} />
        </p>
      ))}
    </aside>
  );
}
