// Saves what the query leaves as a file, as `dogfish export` does.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { asApiError, getFile } from "../api/client";
import type { ExportFormat } from "../api/server_types";
import { useAnswer } from "../api/use_answer";
import type { Address } from "../state/address";
import { ask } from "../state/query";
import { Menu, MenuItem } from "../ui/Menu";
import { Failure, Prose } from "../ui/Message";
import { Dropdown } from "../ui/Popover";
import { saveFile } from "../ui/save";
import { showError, showToast } from "../ui/Toasts";

async function save(search: string, recording: string, format: ExportFormat): Promise<void> {
  showToast(`Exporting as ${format.name}…`);
  try {
    showToast(`Exported ${saveFile(await getFile("export", search), recording, format.suffix)}.`);
  } catch (error) {
    showError(asApiError(error));
  }
}

function Formats({ onChoose }: { onChoose: (format: ExportFormat) => void }): JSX.Element {
  const { data, error } = useAnswer("formats", "");
  return (
    <>
      {error && <Failure error={error} />}
      {data?.rows.map((format) => (
        <MenuItem
          key={format.name}
          onChoose={() => {
            onChoose(format);
          }}
        >
          <b>{format.name}</b>{" "}
          <span class="muted">
            <Prose text={format.help} />
          </span>
        </MenuItem>
      ))}
    </>
  );
}

export function ExportMenu({ address, file }: { address: Address; file: string }): JSX.Element {
  const [hasSource, setHasSource] = useState(true);
  const choose = (format: ExportFormat): void => {
    const values = {
      format: format.name,
      metric: address.get("metric"),
      "no-source": Number(!hasSource),
    };
    void save(ask(address, values), file, format);
  };
  return (
    <Dropdown label="Export" value="Export" class="export">
      {(close) => (
        <div class="exports">
          <Menu close={close}>
            <p>With the filters, data mining and metric that are in force:</p>
            <Formats onChoose={choose} />
            <hr />
            <label>
              <input
                type="checkbox"
                checked={hasSource}
                onChange={() => {
                  setHasSource(!hasSource);
                }}
              />
              Include source code in html
            </label>
          </Menu>
        </div>
      )}
    </Dropdown>
  );
}
