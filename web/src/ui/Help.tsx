import type { JSX } from "preact";
import { type Binding, KEYS, keyName } from "../state/keys";
import { IconButton } from "./Icon";
import { Popover } from "./Popover";

export function Help({ onClose }: { onClose: () => void }): JSX.Element {
  return (
    <Popover label="Help" onClose={onClose}>
      <div class="help">
        <header>
          <h2>Keys</h2>
          <IconButton icon="close" label="Close" onClick={onClose} />
        </header>
        <div class="columns">
          {Object.entries<Record<string, Binding>>(KEYS).map(([title, bindings]) => (
            <section key={title}>
              <h3>{title}</h3>
              {Object.values(bindings).map(([keys, help]) => (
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
          Double-click a function for its code, right-click it for data mining, and drag across the
          strip for a time range. Back undoes any step.
        </footer>
      </div>
    </Popover>
  );
}
