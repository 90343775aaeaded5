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
  "python-lines",
];
// These begin with the share that they affect, and are mild where that is under 1%.
const BY_SHARE = ["unverified"];
// With more notices than this, the mild ones share a line until they are opened.
const MOST_LINES = 3;

function isMild({ id, message }: Notice): boolean {
  return MILD.includes(id) || (BY_SHARE.includes(id) && /^<?\s?0\.\d+%/.test(message));
}

interface Props {
  notices: readonly Notice[];
  /** By the id of a notice: a button that does what its remedy says. */
  actions?: Record<string, { label: string; run: () => void } | undefined>;
}

export function Notices({ notices, actions = {} }: Props): JSX.Element | null {
  const [showsRemedies, setShowsRemedies] = useState(false);
  if (!notices.length) return null;
  const minor = notices.filter((notice) => isMild(notice) && !actions[notice.id]);
  const folds = notices.length > MOST_LINES && minor.length > 1;
  const folded = folds && !showsRemedies ? minor : [];
  return (
    <div
      class={classes("notices", { mild: notices.every(isMild) })}
      role="status"
      aria-label="Notices"
    >
      <ul>
        {notices
          .filter((notice) => !folded.includes(notice))
          .map((notice) => (
            <li key={notice.message} data-notice={notice.id}>
              <Icon name={isMild(notice) ? "info" : "warning"} />
              <div>
                <Prose text={notice.message} />
                {actions[notice.id] && (
                  <button
                    type="button"
                    class="link action"
                    onMouseDown={keepFocus}
                    onClick={actions[notice.id]?.run}
                  >
                    {actions[notice.id]?.label}
                  </button>
                )}
                {showsRemedies && notice.remedy && (
                  <p class="remedy">
                    <Prose text={notice.remedy} />
                  </p>
                )}
              </div>
            </li>
          ))}
        {folded.length > 0 && (
          <li>
            <Icon name="info" />
            <div class="cut">
              {folded.map((notice) => (
                <span key={notice.message} data-notice={notice.id}>
                  <Prose text={`${notice.message} `} />
                </span>
              ))}
            </div>
          </li>
        )}
      </ul>
      {(folds || notices.some((notice) => notice.remedy)) && (
        <button
          type="button"
          class="link"
          aria-expanded={showsRemedies}
          onMouseDown={keepFocus}
          onClick={() => {
            setShowsRemedies(!showsRemedies);
          }}
        >
          {showsRemedies ? "Less" : folds ? "More" : "What to do"}
        </button>
      )}
    </div>
  );
}
