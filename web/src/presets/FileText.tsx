import type { JSX } from "preact";
import type { Mistake } from "../api/preset_types";
import { classes } from "../ui/format";
import { Mistakes } from "./Mistakes";

/** The file itself, with line numbers. */
export function FileText(props: {
  text: string;
  isBehind: boolean;
  mistakes: readonly Mistake[];
  onChange: (text: string) => void;
}): JSX.Element {
  const lines = props.text.split(/\r\n|\r|\n/);
  const wrong = new Set(props.mistakes.map((mistake) => mistake.line));
  return (
    <aside class="preset-text">
      <div class="lines">
        <ol aria-hidden="true">
          {lines.map((_, index) => (
            <li key={index} class={classes("number", { wrong: wrong.has(index + 1) })}>
              {index + 1}
            </li>
          ))}
        </ol>
        <textarea
          aria-label="The file"
          wrap="off"
          spellcheck={false}
          rows={lines.length + 1}
          readOnly={props.isBehind}
          value={props.text}
          onInput={(event) => {
            const { value } = event.currentTarget;
            props.onChange(props.text.includes("\r\n") ? value.replaceAll("\n", "\r\n") : value);
          }}
        />
      </div>
      <Mistakes rows={props.mistakes} showsLine />
    </aside>
  );
}
