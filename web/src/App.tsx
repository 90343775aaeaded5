import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ServerState } from "./api/types";
import { useAnswer } from "./api/use_answer";
import { Profile } from "./profile/Profile";
import { LivePage } from "./record/LivePage";
import { RecordBar } from "./record/RecordBar";
import { RecordingsMenu } from "./record/RecordingList";
import { type Recorder, changesFor, useRecorder } from "./record/recorder";
import { StartPage } from "./record/StartPage";
import { type Address, amend, goToPage, useAddress } from "./state/address";
import { useKeys } from "./state/keys";
import { Help } from "./ui/Help";
import { IconButton } from "./ui/Icon";
import { Failure, Loading } from "./ui/Message";
import { DarkContext, useTheme } from "./ui/theme";
import { Toasts } from "./ui/Toasts";

/** The recording that shows, or undefined for the start page. */
function fileOf(address: Address, server: ServerState | undefined): string | undefined {
  return address.get("page") === "start"
    ? undefined
    : (address.get("file") ?? server?.file ?? undefined);
}

function Page(props: { address: Address; server: ServerState; recorder: Recorder }): JSX.Element {
  const file = fileOf(props.address, props.server);
  if (props.recorder.job) return <LivePage job={props.recorder.job} recorder={props.recorder} />;
  if (file === undefined) return <StartPage server={props.server} recorder={props.recorder} />;
  const followPreset = (name: string | null): void => {
    const preset = props.server.presets.find((each) => each.name === name);
    if (preset) props.recorder.change(changesFor(preset, props.recorder.plan));
  };
  return <Profile key={file} file={file} address={props.address} onPreset={followPreset} />;
}

export function App(): JSX.Element {
  const address = useAddress();
  const { data: server, error } = useAnswer("state", "");
  const recorder = useRecorder();
  const isDark = useTheme(address.get("theme"));
  const [showsHelp, setShowsHelp] = useState(false);
  const switchTheme = (): void => {
    amend({ theme: isDark ? "light" : "dark" });
  };
  const openHelp = (): void => {
    setShowsHelp(true);
  };
  useKeys({ help: openHelp, theme: switchTheme });
  const file = recorder.job ? undefined : fileOf(address, server);
  document.title = file === undefined ? "dogfish" : `${file} · dogfish`;
  return (
    <DarkContext.Provider value={isDark}>
      <header class="masthead">
        <button
          type="button"
          class="brand"
          title="Start page"
          onClick={() => {
            recorder.dismiss();
            goToPage({ page: "start" });
          }}
        >
          <img src="icon.svg" alt="" />
          dogfish
        </button>
        {file !== undefined && <RecordingsMenu current={file} given={server?.file ?? null} />}
        <span class="gap" />
        {server && file !== undefined && <RecordBar server={server} recorder={recorder} />}
        <IconButton icon="theme" label="Light or dark (T)" onClick={switchTheme} />
        <IconButton icon="help" label="Help (?)" onClick={openHelp} />
      </header>
      <main>
        {error && <Failure error={error} />}
        {server && <Page address={address} server={server} recorder={recorder} />}
        {!server && !error && <Loading what="Connecting" />}
      </main>
      {showsHelp && (
        <Help
          onClose={() => {
            setShowsHelp(false);
          }}
        />
      )}
      <Toasts />
    </DarkContext.Provider>
  );
}
