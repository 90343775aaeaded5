// The masthead's ways into a comparison, and to change its sides.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ServerState } from "../api/server_types";
import { MINING } from "../state/query";
import { Icon, IconButton } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { Dropdown } from "../ui/Popover";
import { type Subject, compare, openRecording } from "./address";
import { Chooser, ChooserButton } from "./Chooser";
import { type Choice, oldestFirst, useChoices } from "./files";

function Others(props: {
  server: ServerState;
  file: string;
  onChoose: (file: string, choices: Choice[]) => void;
}): JSX.Element {
  const choices = useChoices(props.server);
  const others = choices?.filter(({ name }) => name !== props.file);
  return (
    <>
      {others?.map(({ name, hint }) => (
        <MenuItem
          key={name}
          hint={hint}
          onChoose={() => {
            props.onChoose(name, choices ?? []);
          }}
        >
          {name}
        </MenuItem>
      ))}
      {others?.length === 0 && <p>There is no other recording in this folder.</p>}
    </>
  );
}

/** For an open recording. The older of the two becomes "before". */
export function CompareMenu({ file, server }: { file: string; server: ServerState }): JSX.Element {
  const [isChoosing, setChoosing] = useState(false);
  const choose = (opens: boolean) => (): void => {
    setChoosing(opens);
  };
  return (
    <>
      <Dropdown label="Compare" value="Compare with…" command="compare">
        {(close) => (
          <Menu close={close}>
            <MenuItem onChoose={choose(true)}>Several recordings…</MenuItem>
            <hr />
            <Others
              server={server}
              file={file}
              onChoose={(other, choices) => {
                compare({ files: oldestFirst([other, file], choices) }, MINING);
              }}
            />
          </Menu>
        )}
      </Dropdown>
      {isChoosing && (
        <Chooser server={server} subject={{ files: [file] }} onClose={choose(false)} />
      )}
    </>
  );
}

function SideMenu(props: { subject: Subject; server: ServerState; side: number }): JSX.Element {
  const { subject, side } = props;
  const file = subject.files[side] ?? "";
  const labels = subject.files.length > 2 ? ["First", "Last"] : ["Before", "After"];
  return (
    <Dropdown label={labels[side && 1] ?? ""} showsLabel value={file} class="quiet side">
      {(close) => (
        <Menu close={close}>
          <MenuItem
            onChoose={() => {
              openRecording(file);
            }}
          >
            Open this recording alone
          </MenuItem>
          <hr />
          <Others
            server={props.server}
            file={file}
            onChoose={(other) => {
              compare({ ...subject, files: subject.files.with(side, other) });
            }}
          />
        </Menu>
      )}
    </Dropdown>
  );
}

export function SideMenus(props: { subject: Subject; server: ServerState }): JSX.Element {
  const { files, sizes } = props.subject;
  return (
    <>
      <SideMenu {...props} side={0} />
      {files.length === 2 && !sizes ? (
        <IconButton
          icon="swap"
          label="Swap before and after"
          onClick={() => {
            compare({ files: files.toReversed() });
          }}
        />
      ) : (
        <Icon name="more" />
      )}
      <SideMenu {...props} side={files.length - 1} />
      <ChooserButton {...props} class="plain">
        {files.length > 2 ? `${files.length} recordings…` : "Add more…"}
      </ChooserButton>
    </>
  );
}
