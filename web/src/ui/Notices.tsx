// What was lost, cut or estimated. It cannot be dismissed; only the remedies wait to be asked for.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Notice } from "../api/types";
import { classes } from "./format";
import { Icon } from "./Icon";
import { Prose } from "./Message";
import { keepFocus } from "./Popover";

// These offer more detail, and cast no doubt on a number.
const MILD = [
  "no-names",
  "no-lines",
  "paused",
  "no-code",
  "no-source",
  "short-name",
  "runtime-options",
  "interpreter",
];

export function Notices({ notices }: { notices: readonly Notice[] }): JSX.Element | null {
  const [showsRemedies, setShowsRemedies] = useState(false);
  if (!notices.length) return null;
  const isMild = (notice: Notice): boolean => MILD.includes(notice.id);
  return (
    <div
      class={classes("notices", { mild: notices.every(isMild) })}
      role="status"
      aria-label="Notices"
    >
      <ul>
        {notices.map((notice) => (
          <li key={notice.message} data-notice={notice.id}>
            <Icon name={isMild(notice) ? "info" : "warning"} />
            <div>
              <Prose text={notice.message} />
              {showsRemedies && notice.remedy && (
                <p class="remedy">
                  <Prose text={notice.remedy} />
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
      {notices.some((notice) => notice.remedy) && (
        <button
          type="button"
          class="link"
          aria-expanded={showsRemedies}
          onMouseDown={keepFocus}
          onClick={() => {
            setShowsRemedies(!showsRemedies);
          }}
        >
          {showsRemedies ? "Less" : "What to do"}
        </button>
      )}
    </div>
  );
}
