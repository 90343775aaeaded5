import type { JSX } from "preact";
import { isLive } from "../snapshot/manifest";
import { type Binding, type Command, KEYS, OFFLINE_COMMANDS, keyName } from "../state/keys";
import { IconButton } from "./Icon";
import { Popover } from "./Popover";

const SECTIONS = Object.entries<Record<string, Binding>>(KEYS).flatMap(([title, bindings]) => {
  const shown = Object.entries(bindings)
    .filter(([command]) => isLive || OFFLINE_COMMANDS.includes(command as Command))
    .map(([, binding]) => binding);
  return shown.length ? [[title, shown] as const] : [];
});

export function Help({ onClose }: { onClose: () => void }): JSX.Element {
  return (
    <Popover label="Help" onClose={onClose}>
      <div class="help">
        <header>
          <h2>Keys</h2>
          <IconButton icon="close" label="Close" onClick={onClose} />
        </header>
        <div class="columns">
          {SECTIONS.map(([title, bindings]) => (
            <section key={title}>
              <h3>{title}</h3>
              {bindings.map(([keys, help]) => (
                <p key={help}>
                  <span>{help}</span>
                  {(keys.length > 6 ? [`${keys[0] ?? ""}–${keys.at(-1) ?? ""}`] : keys).map(
                    (key) => (
                      <kbd key={key}>{keyName(key)}</kbd>
                    ),
                  )}
                </p>
              ))}
            </section>
          ))}
        </div>
        <footer>
          <b>Self</b> is the cost of a function’s own code; <b>total</b> adds all that it calls.
          Double-click a function for its code
          {isLive && ", right-click it for data mining, and drag across the strip for a time range"}
          . Back undoes any step.
        </footer>
      </div>
    </Popover>
  );
}
