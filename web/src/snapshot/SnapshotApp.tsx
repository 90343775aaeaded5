// The frame around a snapshot's one recording.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { answerWith, get, parameters } from "../api/client";
import { useAnswer } from "../api/use_answer";
import { Profile } from "../profile/Profile";
import { amend, currentAddress, useAddress } from "../state/address";
import { useKeys } from "../state/keys";
import { count } from "../ui/format";
import { Help } from "../ui/Help";
import { IconButton } from "../ui/Icon";
import { Prose } from "../ui/Message";
import { Dropdown } from "../ui/Popover";
import { FullNamesContext, NamesSwitch, wantsFullNames } from "../ui/spelling";
import { DarkContext, useTheme } from "../ui/theme";
import { Toasts } from "../ui/Toasts";
import { answer } from "./answer";
import type { Manifest } from "./manifest";

const ROOM_FOR_ADVICE = 1100;

function describeCode({ code_count: functions, has_source: hasSource }: Manifest): string {
  if (!functions) return "It has no code.";
  return `It has the ${hasSource ? "source and assembly" : "assembly, but not the source,"} of ${count(functions, "function")}, hottest first.`;
}

function About({ manifest }: { manifest: Manifest }): JSX.Element {
  const info = useAnswer("overview", "").data?.info;
  const facts = {
    Command: info?.command,
    Machine: [info?.host, info?.cpu_model, info?.kernel].filter(Boolean).join(" · "),
    Preset: info?.preset,
    Exported: `by dogfish ${manifest.version}`,
  };
  return (
    <div class="about">
      <p>
        This page is an export of <b>{manifest.file}</b>. It stands alone, and makes no request.{" "}
        {describeCode(manifest)}
      </p>
      <dl>
        {Object.entries(facts)
          .filter(([, text]) => text)
          .map(([title, text]) => (
            <div key={title}>
              <dt class="muted">{title}</dt>
              <dd>{text}</dd>
            </div>
          ))}
      </dl>
      <p class="muted">
        <Prose text="For filters, data mining, the timeline and all other code, get the recording and open it with `dogfish view`." />
      </p>
    </div>
  );
}

/** Makes the page read from the file, and chooses what it first shows. */
export async function openSnapshot(manifest: Manifest): Promise<void> {
  answerWith(answer);
  document.getElementById("plain")?.remove();
  if (currentAddress().pairs.length) return;
  const [metric] = manifest.metrics;
  const hasAdvice = await get("report", parameters([], { metric, view: "advice", limit: 1 })).then(
    (advice) => advice.rows.length > 0,
    () => false,
  );
  // The summaries follow neither a metric nor most data mining.
  const isOfStacks = manifest.names_metric || manifest.query.length > 0;
  amend({
    view: isOfStacks ? "heavy" : undefined,
    advice: hasAdvice && innerWidth >= ROOM_FOR_ADVICE ? "idle" : undefined,
  });
}

export function SnapshotApp({ manifest }: { manifest: Manifest }): JSX.Element {
  const address = useAddress();
  const isDark = useTheme(address.get("theme"));
  const [showsHelp, setShowsHelp] = useState(false);
  const switchTheme = (): void => {
    amend({ theme: isDark ? "light" : "dark" });
  };
  const switchHelp = (): void => {
    setShowsHelp(!showsHelp);
  };
  useKeys({ help: switchHelp, theme: switchTheme });
  return (
    <DarkContext.Provider value={isDark}>
      <header class="masthead">
        <span class="brand">
          <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" />
          dogfish
        </span>
        <h1 class="cut">{manifest.file}</h1>
        <span class="gap" />
        <Dropdown label="About" value="About this export">
          {() => <About manifest={manifest} />}
        </Dropdown>
        <NamesSwitch address={address} />
        <IconButton icon="theme" label="Light or dark (T)" onClick={switchTheme} />
        <IconButton icon="help" label="Help (?)" onClick={switchHelp} />
      </header>
      <FullNamesContext.Provider value={wantsFullNames(address)}>
        <main>
          <Profile file={manifest.file} address={address} onPreset={() => undefined} />
        </main>
      </FullNamesContext.Provider>
      {showsHelp && <Help onClose={switchHelp} />}
      <Toasts />
    </DarkContext.Provider>
  );
}
