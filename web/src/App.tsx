import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { asApiError, get } from "./api/client";
import type { ServerState } from "./api/server_types";
import { useAnswer } from "./api/use_answer";
import { subjectOf } from "./compare/address";
import { ComparePage } from "./compare/ComparePage";
import { CompareMenu, SideMenus } from "./compare/menus";
import { PresetsPage } from "./presets/PresetsPage";
import { ExportMenu } from "./profile/ExportMenu";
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
import { FullNamesContext, NamesSwitch, wantsFullNames } from "./ui/spelling";
import { DarkContext, useTheme } from "./ui/theme";
import { Toasts, showError } from "./ui/Toasts";

/** The recording that shows, or undefined for a page without one. */
function fileOf(address: Address, server: ServerState | undefined): string | undefined {
  return ["start", "presets"].includes(address.get("page") ?? "") || subjectOf(address, server)
    ? undefined
    : (address.get("file") ?? server?.file ?? undefined);
}

function Page(props: {
  address: Address;
  server: ServerState;
  recorder: Recorder;
  refreshServer: () => void;
}): JSX.Element {
  const file = fileOf(props.address, props.server);
  if (props.recorder.job) return <LivePage job={props.recorder.job} recorder={props.recorder} />;
  if (props.address.get("page") === "presets") return <PresetsPage {...props} />;
  const subject = subjectOf(props.address, props.server);
  if (subject)
    return <ComparePage key={subject.files.join("/")} subject={subject} address={props.address} />;
  if (file === undefined) return <StartPage server={props.server} recorder={props.recorder} />;
  const followPreset = (name: string | null): void => {
    const preset = props.server.presets.find((each) => each.name === name);
    if (preset) props.recorder.change(changesFor(preset, props.recorder.plan));
  };
  return <Profile key={file} file={file} address={props.address} onPreset={followPreset} />;
}

export function App(): JSX.Element {
  const address = useAddress();
  const { data: firstServer, error } = useAnswer("state", "");
  const [laterServer, setServer] = useState<ServerState | undefined>(undefined);
  const server = laterServer ?? firstServer;
  const refreshServer = (): void => {
    void get("state").then(setServer, (failure: unknown) => {
      showError(asApiError(failure));
    });
  };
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
  const hasBar = file !== undefined || (!recorder.job && address.get("page") === "presets");
  const subject = recorder.job ? undefined : subjectOf(address, server);
  const title = subject?.files.join(" → ") ?? file;
  document.title = title === undefined ? "dogfish" : `${title} · dogfish`;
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
        {file !== undefined && <ExportMenu address={address} file={file} />}
        {server && file !== undefined && <CompareMenu file={file} server={server} />}
        {server && subject && <SideMenus subject={subject} server={server} />}
        <span class="gap" />
        {server && hasBar && <RecordBar server={server} recorder={recorder} />}
        <NamesSwitch address={address} />
        <IconButton icon="theme" label="Light or dark (T)" onClick={switchTheme} />
        <IconButton icon="help" label="Help (?)" onClick={openHelp} />
      </header>
      <FullNamesContext.Provider value={wantsFullNames(address)}>
        <main>
          {error && <Failure error={error} />}
          {server && (
            <Page
              address={address}
              server={server}
              recorder={recorder}
              refreshServer={refreshServer}
            />
          )}
          {!server && !error && <Loading what="Connecting" />}
        </main>
      </FullNamesContext.Provider>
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
