// The parts of a piece of advice that the panel and the code browser share.
import type { JSX } from "preact";
import type { Advice } from "../api/advice_types";
import { Prose } from "../ui/Message";

export function AdviceMark({ title }: { title?: string }): JSX.Element {
  return (
    <span class="advice-mark" title={title} role={title ? "img" : undefined} aria-label={title}>
      !
    </span>
  );
}

export function Ceiling({ advice }: { advice: Advice }): JSX.Element | null {
  if (advice.saving === null) return null;
  return (
    <span class="ceiling" title={advice.gain}>
      saves ≤ {Math.min(99, Math.round(100 * advice.saving))}%
    </span>
  );
}

export function Explanation({ advice }: { advice: Advice }): JSX.Element {
  return (
    <>
      <div class="advice-cause">
        <p>
          <Prose text={advice.finding} />
        </p>
        {advice.evidence && (
          <p class="muted">
            <Prose text={advice.evidence} />
          </p>
        )}
      </div>
      <div class="advice-fix">
        <p>
          <Prose text={advice.fix} />
        </p>
        <p class="muted">{advice.gain}</p>
        {advice.command && (
          <p class="muted">
            Next: <code>{advice.command}</code>
          </p>
        )}
      </div>
    </>
  );
}
